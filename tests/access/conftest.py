from tests.access.world import module_db, untouched, world

__all__ = ["module_db", "untouched", "world"]
