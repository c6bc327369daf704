"""Slack and Telegram: reading what they send to a company's bot, and calling them back.

Their libraries are imported where they are used, because loading them would slow every start.
"""
