"""The `[walk_forward]` table."""

from typing import Self

from pydantic import model_validator

from overround.scenario.settings import Settings
from overround.scenario.spans import Date, Retrain, Window


class WalkForward(Settings):
    start: Date | None = None
    end: Date | None = None
    window: Window = "3y"
    retrain: Retrain = "1w"

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start and self.end and self.end < self.start:
            raise ValueError(f"end ({self.end}) is before start ({self.start}).")
        return self
