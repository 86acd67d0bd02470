"""Storing invoices and price tables: see telemetry.imports.kinds."""
