"""Seeing it run: logs, metrics and readiness. None of them holds stored words or secrets."""
