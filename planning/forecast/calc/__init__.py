"""Arithmetic of forecasts and sizing. No Django."""
