"""Uses the server through pandas and SQLAlchemy. The argument is a connection string."""

import sys
from decimal import Decimal

import pandas as pd
import psycopg
import psycopg2
import sqlalchemy as sa

FRAME = pd.DataFrame({
    "sensor": ["a", "naïve", None],
    "reading": [1.5, None, -2.0],
    "count": [1, 2, 3],
    "ok": [True, False, True],
    "at": pd.to_datetime(["2024-02-29 12:00:00", "2024-03-01 00:00:01", None]),
    "zoned": pd.to_datetime(["2024-02-29 12:00:00"] * 3, utc=True),
})


def round_trips(engine):
    assert FRAME.to_sql("readings", engine) is not None
    pd.testing.assert_frame_equal(pd.read_sql_table("readings", engine, index_col="index"), FRAME, check_names=False, check_index_type=False)
    assert [(i["name"], i["column_names"]) for i in sa.inspect(engine).get_indexes("readings")] == [("ix_readings_index", ["index"])]
    FRAME.head(2).to_sql("readings", engine, if_exists="replace")
    FRAME.tail(1).to_sql("readings", engine, if_exists="append", method="multi")
    assert pd.read_sql("SELECT count FROM readings ORDER BY 1", engine)["count"].tolist() == [1, 2, 3]


def reflects(engine):
    with engine.begin() as conn:
        conn.exec_driver_sql("""
            CREATE TABLE orders (
              shop varchar(8), id bigint GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY 5), n serial,
              total numeric(8,2) NOT NULL DEFAULT 0 CONSTRAINT positive CHECK (total >= 0), tags text[], doc jsonb, token uuid UNIQUE,
              PRIMARY KEY (id, shop));
            CREATE INDEX by_total ON orders (total, shop);
            CREATE UNIQUE INDEX by_n ON orders (n);
            CREATE VIEW large AS SELECT shop, total FROM orders WHERE total > 100;
            COMMENT ON TABLE orders IS 'what was sold';
            COMMENT ON COLUMN orders.total IS 'in euros'""")
    inspector = sa.inspect(engine)
    assert sorted(inspector.get_table_names()) == ["orders", "readings"]
    assert inspector.get_view_names() == ["large"]
    assert "total >" in inspector.get_view_definition("large")
    assert "public" in inspector.get_schema_names()
    assert inspector.has_table("orders") and not inspector.has_table("nothing") and inspector.has_index("orders", "by_n")
    columns = {c["name"]: c for c in inspector.get_columns("orders")}
    described = [(name, c["type"].compile(engine.dialect), c["nullable"]) for name, c in columns.items()]
    assert described == [
        ("shop", "VARCHAR(8)", False), ("id", "BIGINT", False), ("n", "INTEGER", False), ("total", "NUMERIC(8, 2)", False),
        ("tags", "TEXT[]", True), ("doc", "JSONB", True), ("token", "UUID", True),
    ], described
    assert (columns["total"]["default"], columns["total"]["comment"]) == ("0", "in euros")
    identity = columns["id"]["identity"]
    assert (identity["always"], identity["start"], identity["increment"]) == (True, 10, 5), identity
    assert columns["n"]["autoincrement"]
    assert inspector.get_table_comment("orders") == {"text": "what was sold"}
    key = inspector.get_pk_constraint("orders")
    assert (key["name"], key["constrained_columns"]) == ("orders_pkey", ["id", "shop"]), key
    assert [(u["name"], u["column_names"]) for u in inspector.get_unique_constraints("orders")] == [("orders_token_key", ["token"])]
    assert [c["name"] for c in inspector.get_check_constraints("orders")] == ["positive"]
    assert inspector.get_foreign_keys("orders") == []
    indexes = [(i["name"], i["column_names"], i["unique"]) for i in inspector.get_indexes("orders")]
    assert indexes == [("by_n", ["n"], True), ("by_total", ["total", "shop"], False), ("orders_token_key", ["token"], True)], indexes

    metadata = sa.MetaData()
    metadata.reflect(engine, views=True)
    orders = metadata.tables["orders"]
    with engine.begin() as conn:
        assert conn.execute(orders.insert().values(shop="x", total=Decimal("120.50"))).inserted_primary_key == (10, "x")
        assert conn.execute(metadata.tables["large"].select()).all() == [("x", Decimal("120.50"))]


def streams(engine):
    with engine.connect().execution_options(stream_results=True) as conn:
        rows = conn.execute(sa.text("SELECT n FROM generate_series(1, :last) AS n"), {"last": 2500})
        assert conn.execution_options(stream_results=False).scalar(sa.text("SELECT count(*) FROM pg_cursors WHERE name <> ''")) == 1
        assert [len(part) for part in rows.partitions(1000)] == [1000, 1000, 500]
    with engine.connect().execution_options(stream_results=True) as conn:
        assert sum(chunk["n"].sum() for chunk in pd.read_sql("SELECT n FROM generate_series(1, 100) AS n", conn, chunksize=30)) == 5050


for driver in psycopg, psycopg2:
    engine = sa.create_engine(f"postgresql+{driver.__name__}://", creator=lambda: driver.connect(sys.argv[1]))
    round_trips(engine)
    reflects(engine)
    streams(engine)
    with engine.begin() as conn:
        conn.exec_driver_sql("DROP VIEW large; DROP TABLE orders, readings")
    engine.dispose()
print("ok")
