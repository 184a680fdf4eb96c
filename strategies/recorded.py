from overround.replay.contract import Rule
from overround.replay.recorded import Recorded

KINDS = {"recorded": Rule(Recorded, given=0, scores=False, is_recorded=True)}
