"""The real Aider CLI, confined, with every model call passing through us."""
