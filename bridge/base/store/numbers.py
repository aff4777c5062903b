"""Single numbers, by name."""

import sqlite3

FIRST_HOUR = "first_hour"  # The totals before it have been dropped.
JOURNAL_BYTES = "journal_bytes"
HAS_SCRAPS = "has_scraps"  # 1 while the file waits to be rewritten after `forget`.
STORE_ID = "store_id"
TRUSTED_TIME = "trusted_time"


def get(db: sqlite3.Connection, name: str) -> float | None:
    row = db.execute("SELECT value FROM numbers WHERE name = ?", (name,)).fetchone()
    return float(row[0]) if row else None


def put(db: sqlite3.Connection, name: str, value: float) -> None:
    db.execute("REPLACE INTO numbers VALUES (?, ?)", (name, value))
