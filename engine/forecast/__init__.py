"""Folds, refits, repeats and the forecast cache."""
