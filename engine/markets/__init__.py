"""What can be bet on, and what a bet is worth.

A market is data: a statistic, and what each selection needs of it (`catalogue`). One function
settles any bet from that (`settlement`). A probability for each score then prices any bet, by
settling it on every score (`distribution`). `margin` takes a bookmaker's margin out of its prices.
"""
