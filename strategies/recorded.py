from overround.replay.bet_log import Recorded
from overround.replay.recorded import LogRule

KINDS = {"recorded": LogRule(Recorded, given=0, scores=False, is_recorded=True)}
