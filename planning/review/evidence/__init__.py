"""A month's evidence: gathered from the rest of Loadline, then turned into sections and proposals."""
