"""When each fact becomes known, and the order of events."""
