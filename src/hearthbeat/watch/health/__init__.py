"""Whether the sensors work."""
