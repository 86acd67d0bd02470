"""Arithmetic on traffic. No Django."""
