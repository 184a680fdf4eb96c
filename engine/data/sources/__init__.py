"""The built-in values of `data.source`."""
