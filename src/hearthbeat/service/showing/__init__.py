"""What the dashboard shows, worked out apart from how it is asked for."""
