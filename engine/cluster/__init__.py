"""Runs the work of `Workers` on Dask distributed, with no shared disk."""
