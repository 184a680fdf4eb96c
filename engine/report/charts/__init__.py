"""The charts of the pages, by subject."""
