package minidb

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/minidb/minidb/internal/gotypes"
	"github.com/minidb/minidb/internal/session"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/vector"
)

// batchBytes ends a batch of long texts early.
const batchBytes = 16 << 20

// Append loads the rows that fill gives to its [Appender] into a table, far faster than INSERT.
// The table's name is written as in SQL. With nil columns, each row has a value for every column;
// otherwise the others get their defaults. Constraints are enforced.
//
// The load is one statement: if a row is refused, fill returns an error or panics, or ctx is canceled,
// nothing is added. On a [sql.Conn] with an open transaction it is part of that transaction, and otherwise it commits.
// Other writers wait until Append returns, so fill must not write to the database, nor use that sql.Conn at all.
func Append[DB *sql.DB | *sql.Conn](ctx context.Context, db DB, table string, columns []string, fill func(*Appender) error) (err error) {
	pooled, isConn := any(db).(*sql.Conn)
	if !isConn {
		if pooled, err = any(db).(*sql.DB).Conn(ctx); err != nil {
			return err
		}
		defer func() { _ = pooled.Close() }() // only returns it to the pool
	}
	return pooled.Raw(func(raw any) error {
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

// Appender takes the rows of one call of [Append]. It is not safe for concurrent use.
type Appender struct {
	load     *session.Appender
	builders []*gotypes.Builder
	batch    *vector.Batch // a view of the builders' vectors
	pending  int           // rows in the builders
	sent     int64
	err      error // ends the load
}

func startAppender(ctx context.Context, raw any, table string, columns []string) (_ *Appender, err error) {
	defer export(&err, "")
	c, ours := raw.(*conn)
	if !ours {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "Append needs a connection of the minidb driver, not %T", raw)
	}
	a := &Appender{batch: &vector.Batch{}}
	if a.load, err = c.session.Append(ctx, table, columns); err != nil {
		return nil, err
	}
	for _, field := range a.load.Fields {
		b := gotypes.NewBuilder(field.Type, c.session.Settings().Zone)
		b.Start(vector.DefaultBatchRows)
		a.builders, a.batch.Cols = append(a.builders, b), append(a.batch.Cols, vector.New(b.Vector.Type))
	}
	return a, nil
}

// Row adds a row, whose values are converted as the parameters of an INSERT would be.
// Rows are stored in batches, so a broken constraint may be reported by a later call, or by Append.
// After an error the load has failed, and every call returns that error.
func (a *Appender) Row(values ...any) error {
	if a.err == nil {
		if err := a.add(values); err != nil {
			a.fail(err)
		}
	}
	return a.err
}

func (a *Appender) fail(err error) {
	export(&err, "")
	a.err = err
}

func (a *Appender) add(values []any) error {
	if len(values) != len(a.builders) {
		return sqlerr.New(sqlerr.SyntaxError, "row %d has %d values for %d columns", a.rowNumber(), len(values), len(a.builders))
	}
	bytes := 0
	for i, b := range a.builders {
		if err := b.Set(a.pending, values[i]); err != nil {
			return within(fmt.Sprintf(`row %d, column "%s"`, a.rowNumber(), a.load.Fields[i].Name), err)
		}
		bytes += len(b.Vector.Bytes)
	}
	if a.pending++; a.pending < vector.DefaultBatchRows && bytes < batchBytes {
		return nil
	}
	return a.flush()
}

func (a *Appender) rowNumber() int64 { return a.sent + int64(a.pending) + 1 }

func (a *Appender) flush() error {
	for i, b := range a.builders {
		a.batch.Cols[i].View(b.Vector, 0, a.pending)
	}
	a.batch.Len, a.sent, a.pending = a.pending, a.sent+int64(a.pending), 0
	err := a.load.Add(a.batch)
	for _, b := range a.builders {
		b.Start(vector.DefaultBatchRows)
	}
	return err
}

func (a *Appender) commit() (err error) {
	defer export(&err, "")
	if err = a.err; err == nil && a.pending > 0 {
		err = a.flush()
	}
	if err != nil {
		return err
	}
	return a.load.Commit()
}

func (a *Appender) end() {
	a.load.Abort()
	a.fail(sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the bulk append has ended"))
}
