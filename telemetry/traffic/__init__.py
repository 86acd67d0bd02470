"""Stored windows: writing them, reading them, and showing them."""
