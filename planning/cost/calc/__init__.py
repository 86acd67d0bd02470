"""Arithmetic on money. No Django."""
