"""The ways in which events reach the store."""
