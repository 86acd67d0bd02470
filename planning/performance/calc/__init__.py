"""Arithmetic on load tests. No Django."""
