"""Uses the server as a Python program would. The argument is a connection string."""

import sys
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import psycopg

ROW = (
    1, True, 2.5, Decimal("-12.340"), "naïve", date(2024, 2, 29), time(1, 2, 3), datetime(2024, 2, 29, 12, 0, 0, 5),
    datetime(2024, 2, 29, 12, tzinfo=timezone.utc), timedelta(days=1, seconds=2), [1, None, 3], None,
)

with psycopg.connect(sys.argv[1]) as conn:
    conn.execute(
        "CREATE TABLE t (id integer PRIMARY KEY, b boolean, f float8, n numeric(8,3), s text, d date, tm time,"
        " ts timestamp, tz timestamptz, i interval, a integer[], nothing text)"
    )
    for placeholder, binary in (("%t", False), ("%b", True)):
        conn.execute("DELETE FROM t")
        conn.execute(f"INSERT INTO t VALUES ({', '.join([placeholder] * len(ROW))})", ROW)
        got = conn.execute("SELECT * FROM t", binary=binary).fetchone()
        assert got == ROW, got
    conn.commit()

    # The driver prepares a statement that it has seen a few times, and deallocates after a rollback.
    for _ in range(2):
        for n in range(10):
            assert conn.execute("SELECT %s + id FROM t", (n,)).fetchone() == (n + 1,)
        conn.rollback()

    with conn.transaction():
        conn.cursor().executemany("INSERT INTO t (id, f) VALUES (%s, %s)", [(2, 1.0), (3, 4.0)])
        try:
            with conn.transaction():
                conn.execute("INSERT INTO t (id) VALUES (4), (1)")
        except psycopg.errors.UniqueViolation as error:
            assert error.diag.message_detail == "Key (id)=(1) already exists.", error.diag.message_detail
        with conn.cursor().copy("COPY t (id, f) FROM STDIN") as copy:
            copy.write_row((4, 5.0))
    with conn.cursor().copy("COPY (SELECT id FROM t) TO STDOUT") as copy:
        assert list(copy.rows()) == [("1",), ("2",), ("3",), ("4",)]

    matches = conn.execute(
        "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY id MEASURES FIRST(id) AS began, count(*) AS length"
        " PATTERN (up+) DEFINE up AS f > PREV(f) + %s)", (0.5,)
    ).fetchall()
    assert matches == [(3, 2)], matches
    assert conn.info.server_version == 180000

print("ok")
