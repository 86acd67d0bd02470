"""A synthetic company."""
