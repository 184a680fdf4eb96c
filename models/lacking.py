"""Says where a model has to do without something."""

import numpy as np

from overround.arrays import Flags
from overround.environment import Note
from overround.errors import listing
from overround.timeline.timeline import Timeline


def say_where(timeline: Timeline, lacking: Flags, note: Note, what: str, instead: str) -> Flags:
    """Name the leagues in which every match lacks something, and give their matches."""
    league = timeline.ids.league
    bare: Flags = (np.bincount(league, ~lacking) == 0)[league]
    if bare.any():
        names = timeline.matches["league"].filter(bare).unique().sort()
        note(f"No {what} in {listing(names)}: {instead}.")
    return bare
