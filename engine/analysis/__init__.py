"""Forecast scores, money figures and their uncertainty."""
