"""Ready scenarios, which `backtest run` finds by name."""
