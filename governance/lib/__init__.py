"""Plumbing that knows nothing of who may do what."""
