package server_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/server"
	"github.com/minidb/minidb/tests/dbtest"
)

func ExampleServe() {
	db, err := sql.Open("minidb", "")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	if _, err := db.Exec("CREATE TABLE logins AS SELECT 'ada' AS name"); err != nil {
		log.Fatal(err)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- server.Serve(ctx, listener, db, server.Options{Password: "secret", ReadOnly: true}) }()

	// Any client of PostgreSQL can now look in.
	client, err := pgx.Connect(ctx, "postgres://anyone:secret@"+listener.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	var name string
	err = client.QueryRow(ctx, "SELECT name FROM logins").Scan(&name)
	fmt.Println(name, err, client.Close(ctx))
	stop()
	fmt.Println(<-served)
	// Output:
	// ada <nil> <nil>
	// <nil>
}

func TestReadOnlyClientsCannotWrite(t *testing.T) {
	f := serve(t, func(o *server.Options) { o.ReadOnly = true })
	dbtest.Run(t, f.db, "CREATE TABLE t AS SELECT 1 AS n")
	conn, err := f.tryConnect("default_transaction_read_only=off")
	require.NoError(t, err)
	for _, statement := range []string{"INSERT INTO t VALUES (2)", "DROP TABLE t", "TRUNCATE t", "CREATE VIEW v AS TABLE t"} {
		f.refuses(conn, "25006", statement)
		f.refuses(conn, "25006", "SET transaction_read_only = off; "+statement)
	}
	f.refuses(conn, "25006", "VACUUM")
	f.refuses(conn, "55P02", "SET read_only = off")
	f.refuses(conn, "42501", "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE client_addr IS NULL")
	f.exec(conn, "CREATE TEMP TABLE own AS TABLE t")

	dbtest.Run(t, f.db, "INSERT INTO t VALUES (2)")
	assert.Equal(t, 2, f.count(conn, "t"))
	_, err = f.tryConnect("target_session_attrs=read-write")
	assert.ErrorContains(t, err, "read only")
}

func TestServeRefusesBadOptions(t *testing.T) {
	db := dbtest.Open(t, "")
	for message, options := range map[string]server.Options{
		"password is empty": {},
		"negative":          {Password: password, MaxConnections: -1},
		"no-such-folder":    {Password: password, AllowFiles: "no-such-folder"},
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		assert.ErrorContains(t, server.Serve(t.Context(), listener, db, options), message)
		assert.ErrorIs(t, listener.Close(), net.ErrClosed)
	}
}

func TestRunawayIsFoundAndStopped(t *testing.T) {
	f := serve(t)
	admin, runaway := f.connect(), f.wire()
	await := func(rows string) {
		require.Eventually(t, func() bool { return f.count(admin, "pg_stat_activity WHERE "+rows) == 1 }, time.Minute, time.Millisecond, rows)
	}
	runaway.ask(query("SET application_name = report; BEGIN"))
	await("application_name = 'report' AND state = 'idle in transaction' AND usename = 'ada' AND xact_start <= now()")
	assert.Equal(t, 1, f.count(admin, fmt.Sprintf("pg_stat_activity WHERE pid = pg_backend_pid() AND pid = %d", admin.PgConn().PID())))

	runaway.send(query("SELECT max(i) FROM generate_series(1, 1000000000000000) i"))
	await("state = 'active' AND query LIKE 'SELECT max%' AND client_addr = '127.0.0.1'")
	f.exec(admin, "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE application_name = 'report'")
	assert.Equal(t, []string{"RowDescription", "ERROR 57014", "ready E"}, runaway.answers())
	await("state = 'idle in transaction (aborted)'")

	f.exec(admin, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'report'")
	assert.Equal(t, []string{"FATAL 57P01", "closed"}, runaway.answers())
	assert.Equal(t, 1, f.count(admin, "(SELECT 1 WHERE NOT pg_cancel_backend(-1))"))
}
