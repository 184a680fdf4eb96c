from overround.replay.bet_log import Recorded
from overround.replay.contract import Rule

KINDS = {"recorded": Rule(Recorded, given=0, scores=False, is_recorded=True)}
