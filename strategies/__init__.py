"""The built-in selection rules and staking plans. A module lists its kinds in `KINDS`."""
