"""The parts of a sweep: its variants, their stages, and their trials."""
