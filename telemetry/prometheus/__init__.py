"""Pulling windows from Prometheus."""
