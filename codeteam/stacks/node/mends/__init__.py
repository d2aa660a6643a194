"""Repairs that need no model. Each takes a package as it now is, and writes through the `Mending`."""
