"""Says which pipeline delivers working projects, how fast, and how often it is wrong about that."""
