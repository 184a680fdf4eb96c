"""Forecasts and stakes for matches not yet played, from the code that backtests them."""
