"""Fits the ratings' dated sets of constants, for `backtest fit`."""
