"""The sizing calculator: memory and speed from published facts, for when there is no load test yet."""
