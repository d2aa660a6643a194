"""A change to a project that exists: the same way through, starting from a folder."""
