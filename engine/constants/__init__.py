"""Fitted constants, kept so that none can come from the future.

Constants come in dated sets. Each set was fitted on matches whose results were known before its
date, and a decision uses the latest set whose date has passed. `sets` stores and looks them up, and
`search` fits them. Neither knows of any sport: a sport lists its constants and says which errors
each should make small.
"""
