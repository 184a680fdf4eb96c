"""Finds the code behind a `kind`, built in or a user's own."""
