"""The parts of a sweep: its variants, the runs that they share, and their trials."""
