"""Each layout that events come in, to `RawRows`."""
