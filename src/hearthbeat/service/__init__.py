"""The live service: it keeps events, watches homes day and night, and gets alerts to people."""
