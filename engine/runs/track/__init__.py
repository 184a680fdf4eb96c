"""A live record of bets, beside what the backtest did in the same weeks and promised before."""
