"""Judgements that actions and pages share. None of them changes memory."""
