"""One module for each file format: bytes in, typed records out. No Django."""
