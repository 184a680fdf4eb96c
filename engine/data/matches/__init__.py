"""From rows of matches to one checked dataset."""
