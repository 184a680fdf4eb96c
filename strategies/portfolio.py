from overround.replay.contract import Rule
from overround.replay.portfolio import Portfolio

KINDS = {"portfolio": Rule(Portfolio, given=0, scores=False, is_portfolio=True)}
