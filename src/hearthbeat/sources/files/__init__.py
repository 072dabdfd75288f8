"""Files and frames, to text or to cells, whatever they are about."""
