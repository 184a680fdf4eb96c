"""Tests a scenario and its plug-ins for look-ahead."""
