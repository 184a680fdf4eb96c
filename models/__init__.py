"""The built-in models. A module lists its kinds in `KINDS`, and imports libraries lazily."""
