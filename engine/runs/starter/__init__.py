"""The files that `backtest init` writes."""
