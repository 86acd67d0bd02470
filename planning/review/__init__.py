"""The monthly review, its actions and its report."""
