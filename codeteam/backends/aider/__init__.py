"""The real Aider, confined, with every model call passing through us."""
