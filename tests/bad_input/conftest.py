from tests.access.world import module_db, world

__all__ = ["module_db", "world"]
