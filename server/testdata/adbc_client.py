"""Uses the server through Arrow's ADBC driver. The argument is a connection string."""

import sys
from datetime import date, datetime, timezone

import adbc_driver_postgresql.dbapi
import pandas as pd
import pyarrow as pa

TABLE = pa.table({
    "id": pa.array([1, 2], pa.int64()),
    "small": pa.array([7, None], pa.int16()),
    "ok": [True, None],
    "reading": [1.5, None],
    "name": ["naïve", None],
    "raw": [b"\x00\xff", None],
    "day": [date(2024, 2, 29), None],
    "at": pa.array([datetime(2024, 2, 29, 12, 0, 0, 5), None], pa.timestamp("us")),
    "zoned": pa.array([datetime(2024, 2, 29, 12, tzinfo=timezone.utc), None], pa.timestamp("us", "UTC")),
})

with adbc_driver_postgresql.dbapi.connect(sys.argv[1]) as conn, conn.cursor() as cursor:
    assert cursor.adbc_ingest("arrows", TABLE) == 2
    cursor.execute("ALTER TABLE arrows ADD PRIMARY KEY (id)")
    conn.commit()
    cursor.execute("SELECT * FROM arrows ORDER BY id")
    got = cursor.fetch_arrow_table()
    assert got.equals(TABLE), got
    assert conn.adbc_get_table_schema("arrows").equals(TABLE.schema)

    cursor.executemany("INSERT INTO arrows (id, name) VALUES ($1, $2)", [(3, "c"), (4, "d")])
    cursor.execute("SELECT array_agg(id ORDER BY id), 1.50::numeric FROM arrows")
    assert cursor.fetchone() == ([1, 2, 3, 4], "1.50")

    catalogs = conn.adbc_get_objects(depth="all", table_name_filter="arrows").read_all().to_pylist()
    [table] = [t for c in catalogs for s in c["catalog_db_schemas"] or [] for t in s["db_schema_tables"]]
    assert [column["column_name"] for column in table["table_columns"]] == TABLE.column_names
    assert [(c["constraint_type"], c["constraint_column_names"]) for c in table["table_constraints"]] == [("PRIMARY KEY", ["id"])]

    frame = pd.DataFrame({"n": [1, 2], "word": ["a", "b"]})
    for _ in range(2):
        frame.to_sql("frames", conn, index=False, if_exists="replace")
    pd.testing.assert_frame_equal(pd.read_sql_table("frames", conn), frame)
    cursor.execute("DROP TABLE arrows, frames")
    conn.commit()
print("ok")
