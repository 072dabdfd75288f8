"""Stored events in; stored verdicts and alerts out."""
