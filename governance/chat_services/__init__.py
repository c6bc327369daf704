"""Clients for Slack and Telegram, behind one interface."""
