"""Turns prices into offers, offers into orders, and orders into bets.

`shop` finds the best prices at each decision, and `offers` works out what each is worth and what it
will pay, so markets cost the loop nothing. A strategy's rule picks offers to order. One loop
(`loop`) then takes the orders in turn, whether they come from a rule, a class, a log or a sweep's
walk-forward: results settle, a staking plan sizes the orders, and the `ledger` fills them.
"""
