"""The papers' own protocols, tables and figures, beside the corrected ones."""
