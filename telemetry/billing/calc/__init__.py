"""Invoice rows. No Django."""
