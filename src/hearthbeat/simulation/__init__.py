"""The digital twin: made-up homes, and changes of routine written into any home."""
