"""Angles: conditions on the facts that are known when a bet is decided."""
