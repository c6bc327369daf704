"""Setting a company up: its agents, people, keys, sign-on and chat."""
