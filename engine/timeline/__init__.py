"""Lays a dataset out in time.

Every fact has a time at which it becomes known (`clock`), and every match has one or more times at
which its bets are decided (`decisions`). Features walk the decisions and results in order, and
`prices` gives what stood at each. A `Timeline` holds all of that, the future included, so no
plug-in is given one.
"""
