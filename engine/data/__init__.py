"""Each source becomes the same two tables: matches, and quotes of one price a row.

`reading` opens files, `matches` checks their rows, and `joins` adds other tables. Every source says
when its prices and results were known, so nothing after this package knows a publisher's habits.
`standing` is the one lookup of the prices that stand at a time.
"""
