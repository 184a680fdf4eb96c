"""Each source becomes the same matches and quotes."""
