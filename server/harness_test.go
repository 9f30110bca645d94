package server_test

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/server"
	"github.com/minidb/minidb/tests/dbtest"
)

const password = "correct-horse"

// fixture is a server of a temporary database, on a free loopback port.
type fixture struct {
	*testing.T
	address string
	db      *sql.DB
	stop    func()
}

func serve(t *testing.T, edits ...func(*server.Options)) *fixture {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return serveOn(t, listener, listener.Addr().String(), edits...)
}

func serveOn(t *testing.T, listener net.Listener, address string, edits ...func(*server.Options)) *fixture {
	db := dbtest.Open(t, "?shared_buffers=8MB")
	options := server.Options{Password: password, StartupTimeout: time.Hour}
	for _, edit := range edits {
		edit(&options)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var served error
	done := make(chan struct{})
	go func() {
		defer close(done)
		served = server.Serve(ctx, listener, db, options)
	}()
	f := &fixture{T: t, address: address, db: db, stop: func() {
		cancel()
		<-done
	}}
	t.Cleanup(func() {
		f.stop()
		require.NoError(t, served)
	})
	return f
}

// dsn takes further parameters, which override the earlier ones.
func (f *fixture) dsn(extra string) string {
	host, port, err := net.SplitHostPort(f.address)
	require.NoError(f, err)
	return fmt.Sprintf("host=%s port=%s user=ada password=%s dbname=any sslmode=disable %s", host, port, password, extra)
}

func (f *fixture) tryConnect(extra string) (*pgx.Conn, error) {
	conn, err := pgx.Connect(f.Context(), f.dsn(extra))
	if err == nil {
		f.Cleanup(func() { _ = conn.Close(context.Background()) })
	}
	return conn, err
}

func (f *fixture) connect() *pgx.Conn {
	f.Helper()
	conn, err := f.tryConnect("")
	require.NoError(f, err)
	return conn
}

func (f *fixture) exec(conn *pgx.Conn, sql string, args ...any) string {
	f.Helper()
	tag, err := conn.Exec(f.Context(), sql, args...)
	require.NoError(f, err, sql)
	return tag.String()
}

func (f *fixture) count(conn *pgx.Conn, table string) (n int) {
	f.Helper()
	require.NoError(f, conn.QueryRow(f.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}

func (f *fixture) refuses(conn *pgx.Conn, code, sql string, args ...any) {
	f.Helper()
	_, err := conn.Exec(f.Context(), sql, args...)
	f.hasCode(err, code)
}

func (f *fixture) hasCode(err error, code string) {
	f.Helper()
	var known *pgconn.PgError
	require.ErrorAs(f, err, &known)
	require.Equal(f, code, known.Code, known.Message)
}

// wire is a logged-in connection that sends messages as they are given.
type wire struct {
	*testing.T
	socket   net.Conn
	frontend *pgproto3.Frontend
}

func (f *fixture) wire() *wire {
	raw, err := f.connect().PgConn().Hijack()
	require.NoError(f, err)
	f.Cleanup(func() { _ = raw.Conn.Close() })
	return &wire{f.T, raw.Conn, pgproto3.NewFrontend(raw.Conn, raw.Conn)}
}

func (w *wire) send(messages ...pgproto3.FrontendMessage) {
	for _, message := range messages {
		w.frontend.Send(message)
	}
	require.NoError(w, w.frontend.Flush())
}

// answers lists what comes until the server waits for the client, or has closed the connection.
func (w *wire) answers() (list []string) {
	for {
		message, err := w.frontend.Receive()
		switch message := message.(type) {
		case nil:
			require.Error(w, err)
			return append(list, "closed")
		case *pgproto3.ReadyForQuery:
			return append(list, "ready "+string(message.TxStatus))
		case *pgproto3.CopyInResponse:
			return append(list, "copy in")
		case *pgproto3.ErrorResponse:
			list = append(list, message.Severity+" "+message.Code)
		case *pgproto3.CommandComplete:
			list = append(list, string(message.CommandTag))
		case *pgproto3.DataRow:
			list = append(list, fmt.Sprintf("%s", message.Values))
		default:
			list = append(list, fmt.Sprintf("%T", message)[len("*pgproto3."):])
		}
	}
}

func (w *wire) ask(messages ...pgproto3.FrontendMessage) []string {
	w.send(messages...)
	return w.answers()
}

func query(sql string) pgproto3.FrontendMessage { return &pgproto3.Query{String: sql} }
