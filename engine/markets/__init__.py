"""Markets, margin removal, score grids and settlement."""
