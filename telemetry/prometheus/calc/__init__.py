"""Counters to windows. No Django."""
