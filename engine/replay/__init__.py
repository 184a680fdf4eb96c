"""Offers, the event loop and the one ledger."""
