"""Times Overround beside its peers, and checks that both get the same answers."""
