"""Sizing and warming the server's column cache."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from psql import Session, literal

MOST_WARMING_RUNS = 60
RELOAD_SECONDS = 0.2


def resize(command: str) -> None:
    with Session() as admin:
        admin.rows(command)
        admin.rows("SELECT pg_reload_conf()")
    time.sleep(RELOAD_SECONDS)


@contextmanager
def cache_of(size: str) -> Iterator[None]:
    resize(f"ALTER SYSTEM SET hashrel.cache_size = {literal(size)}")
    try:
        yield
    finally:
        resize("ALTER SYSTEM RESET hashrel.cache_size")


def cached_bytes(session: Session) -> int:
    # The session may have a role that cannot see all tables in the view.
    with Session(session.database, "-c client_min_messages=error") as admin:
        admin.rows("CREATE EXTENSION IF NOT EXISTS hashrel")
        return int(
            admin.value("SELECT coalesce(sum(bytes), 0) FROM pg_stat_hashrel_cache")
        )


def warm_by_running(session: Session, sql: str) -> None:
    """Repeat a query until it adds nothing to the cache, if there is one."""
    if session.value("SELECT current_setting('hashrel.cache_size', true)") in ("", "0"):
        return
    sizes = []
    for _ in range(MOST_WARMING_RUNS):
        session.rows(sql)
        sizes.append(cached_bytes(session))
        if len(sizes) > 3 and sizes[-1] == sizes[-4]:
            return
