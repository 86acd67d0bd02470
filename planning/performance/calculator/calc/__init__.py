"""The calculator's arithmetic and its tables."""
