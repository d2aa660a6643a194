"""What the three scripts share. These modules are internal: the commands are the public interface."""
