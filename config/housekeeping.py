"""What the home needs when the server starts, and every hour after."""

from config import erasures, migrate


def look_after_home() -> None:
    migrate.remove_expired_backups()
    erasures.bring_in_step_with_home()
