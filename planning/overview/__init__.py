"""The first page, and the way to a first plan."""
