#!/usr/bin/env python
"""The `minutebook` command, for use from a checkout."""

from config.cli import main

if __name__ == "__main__":
    main()
