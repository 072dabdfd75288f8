"""Labelled homes in; recognisers out."""
