"""Demand to come, and the replicas and dates that follow from it."""
