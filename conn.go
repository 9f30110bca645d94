package minidb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"reflect"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
)

// conn is a session as a driver.Conn.
type conn struct {
	connector    *connector
	session      *session.Session
	ownsDatabase bool
}

var (
	_ driver.ConnBeginTx       = (*conn)(nil)
	_ driver.NamedValueChecker = (*conn)(nil)
	_ driver.Pinger            = (*conn)(nil)
)

func (c *conn) Close() (err error) {
	defer export(&err, "")
	err = c.session.Close()
	if c.ownsDatabase {
		err = errors.Join(err, c.connector.Close())
	}
	return err
}

// Database is how package server finds what to serve.
func (c *conn) Database() *session.Database { return c.session.Database() }

func (c *conn) Ping(context.Context) (err error) {
	defer export(&err, "")
	if c.connector.closed.Load() {
		return session.ErrClosed
	}
	return nil
}

// CheckNamedValue lets every argument through as it is: database/sql's own conversion knows no slices or durations.
func (c *conn) CheckNamedValue(arg *driver.NamedValue) error {
	// GORM takes every driver for pgx, and puts an option of that one's before the arguments.
	if t := reflect.TypeOf(arg.Value); t != nil && t.String() == "pgx.QueryExecMode" {
		return driver.ErrRemoveArgument
	}
	return nil
}

// Prepare parses. Names and types are resolved each time the statement runs.
func (c *conn) Prepare(query string) (_ driver.Stmt, err error) {
	defer export(&err, query)
	statements, err := c.session.Parse(query)
	if err != nil {
		return nil, err
	}
	if len(statements) == 0 {
		statements = []*session.Statement{{}}
	}
	return &stmt{conn: c, query: query, statements: statements, mostParams: highestParameter(query)}, nil
}

// run runs one of the driver's own statements.
func (c *conn) run(ctx context.Context, statement string) (err error) {
	defer export(&err, "")
	result, err := c.session.Run(ctx, statement)
	if err != nil {
		return err
	}
	return result.Drain()
}

func (c *conn) Begin() (driver.Tx, error) { return c.BeginTx(context.Background(), driver.TxOptions{}) }

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (_ driver.Tx, err error) {
	defer export(&err, "")
	if c.session.Status() != session.Idle {
		return nil, sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress")
	}
	begin := []string{"BEGIN"}
	switch level := sql.IsolationLevel(options.Isolation); level {
	case sql.LevelDefault:
	case sql.LevelReadUncommitted, sql.LevelReadCommitted, sql.LevelRepeatableRead, sql.LevelSerializable:
		begin = append(begin, "ISOLATION LEVEL", level.String())
	case sql.LevelSnapshot:
		begin = append(begin, "ISOLATION LEVEL REPEATABLE READ")
	default:
		return nil, sqlerr.Unsupported("isolation level " + level.String())
	}
	if options.ReadOnly {
		begin = append(begin, "READ ONLY")
	}
	if err := c.run(ctx, strings.Join(begin, " ")); err != nil {
		return nil, err
	}
	return transaction{c}, nil
}

type transaction struct{ conn *conn }

func (t transaction) Rollback() error { return t.conn.run(context.Background(), "ROLLBACK") }

// Commit reports what SQL's COMMIT does silently: that a transaction in which a statement failed is rolled back.
func (t transaction) Commit() (err error) {
	defer export(&err, "")
	failed := t.conn.session.Status() == session.Failed
	err = t.conn.run(context.Background(), "COMMIT")
	if err == nil && failed {
		return sqlerr.New(sqlerr.InFailedTransaction, "the transaction was rolled back, because a statement in it failed")
	}
	return err
}
