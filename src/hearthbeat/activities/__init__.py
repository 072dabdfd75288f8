"""A timeline in; what the person was doing out."""
