"""What there is, and what happened."""
