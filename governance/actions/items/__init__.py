"""Saving, changing, reading and searching what is remembered."""
