"""The roles. This package prepares prompts and judges replies; a framework makes the calls and owns their order."""
