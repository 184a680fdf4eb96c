"""Times every kind, source and command on inputs of several sizes, to show what is slow."""
