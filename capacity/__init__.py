"""The site, and what the other apps stand on."""
