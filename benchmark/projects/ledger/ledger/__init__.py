"""Household accounts on the command line."""
