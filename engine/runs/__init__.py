"""Composes the stages into commands, and keeps their results."""
