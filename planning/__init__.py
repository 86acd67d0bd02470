"""What to do about it; also the overview and the demo."""
