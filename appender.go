package minidb

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"

	"github.com/minidb/minidb/format/gotypes"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
)

// Append loads the rows that fill gives to its [Appender] into a table, far faster than INSERT.
// The table's name is written as in SQL. With nil columns, each row has a value for every column;
// otherwise the others get their defaults. Constraints are enforced.
//
// The load is one statement: if a row is refused, fill returns an error or panics, or ctx is canceled,
// nothing is added. On a [sql.Tx], or a [sql.Conn] with an open transaction, it is part of that, and otherwise it commits.
// Other writers wait until Append returns, so fill must not write to the database, nor use that sql.Tx or sql.Conn at all.
func Append[DB *sql.DB | *sql.Conn | *sql.Tx](ctx context.Context, db DB, table string, columns []string, fill func(*Appender) error) error {
	return borrow(ctx, db, func(raw any) error {
		a, err := startAppender(ctx, raw, table, columns)
		if err != nil {
			return err
		}
		defer a.end()
		if err := fill(a); err != nil {
			return err
		}
		return a.commit()
	})
}

// borrower is an argument that a statement calls with its connection, in place of running.
// It is the way to the connection of a sql.Tx, which has no Raw.
type borrower func(*conn)

// borrow calls use with a driver's connection of a sql.DB, a sql.Conn or a sql.Tx.
func borrow(ctx context.Context, db any, use func(raw any) error) error {
	switch db := db.(type) {
	case *sql.Conn:
		return db.Raw(use)
	case *sql.Tx:
		var useErr error
		_, err := db.ExecContext(ctx, "", borrower(func(c *conn) { useErr = use(c) }))
		return cmp.Or(err, useErr)
	}
	pooled, err := db.(*sql.DB).Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = pooled.Close() }() // only returns it to the pool
	return pooled.Raw(use)
}

// Appender takes the rows of one call of [Append]. It is not safe for concurrent use.
type Appender struct {
	load    *session.Appender
	sender  *gotypes.Sender
	rows    int64
	failure error // ends the load
}

func startAppender(ctx context.Context, raw any, table string, columns []string) (_ *Appender, err error) {
	defer export(&err, "")
	c, ours := raw.(*conn)
	if !ours {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "Append needs a connection of the minidb driver, not %T", raw)
	}
	load, err := c.session.Append(ctx, table, columns)
	if err != nil {
		return nil, err
	}
	return &Appender{load: load, sender: gotypes.NewSender(load.Fields, c.session.Settings().Zone, load.Add)}, nil
}

// Row adds a row, whose values are converted as the parameters of an INSERT would be, and copied.
// Rows are stored in the background, so a broken constraint is reported by a later call, or by Append.
// Passing pointers to variables that outlive the loop saves Go an allocation for each value.
// After an error the load has failed, and every call returns that error.
func (a *Appender) Row(values ...any) error {
	if a.failure == nil {
		if err := a.add(values); err != nil {
			a.fail(err)
		}
	}
	return a.failure
}

func (a *Appender) fail(err error) {
	export(&err, "")
	a.failure = err
}

func (a *Appender) add(values []any) error {
	fields := a.load.Fields
	a.rows++
	if len(values) != len(fields) {
		return sqlerr.New(sqlerr.SyntaxError, "row %d has %d values for %d columns", a.rows, len(values), len(fields))
	}
	if column, err := a.sender.Set(values); err != nil {
		return within(fmt.Sprintf(`row %d, column "%s"`, a.rows, fields[column].Name), err)
	}
	return a.sender.EndRow()
}

func (a *Appender) commit() (err error) {
	defer export(&err, "")
	if a.failure != nil {
		return a.failure
	}
	if err := a.sender.Finish(); err != nil {
		return err
	}
	return a.load.Commit()
}

func (a *Appender) end() {
	a.sender.Stop()
	a.load.Abort()
	a.fail(sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the bulk append has ended"))
}
