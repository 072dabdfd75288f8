"""The dashboard: pages drawn on the server, with plain forms."""
