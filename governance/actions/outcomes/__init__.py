"""Recommended actions, what came of them, and reflecting on that."""
