"""Learning from a session: its checkpoints, and the passes over its transcript."""
