"""The policy that all three scripts share: which step is next, and which candidate stays."""
