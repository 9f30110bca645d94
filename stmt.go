package minidb

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/minidb/minidb/format/gotypes"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session"
)

// stmt is a query's statements, of which there is at least one. They run in turn, and the last gives the result.
type stmt struct {
	conn       *conn
	query      string
	statements []*session.Statement
	mostParams int
}

var (
	_ driver.StmtExecContext  = (*stmt)(nil)
	_ driver.StmtQueryContext = (*stmt)(nil)
)

// highestParameter returns the greatest n of a $n in query. Strings and comments can only make it too high.
func highestParameter(query string) (highest int) {
	const farTooMany = 1 << 24
	for piece := range strings.SplitSeq(query, "$") {
		n := 0
		for i := 0; i < len(piece) && '0' <= piece[i] && piece[i] <= '9' && n < farTooMany; i++ {
			n = 10*n + int(piece[i]-'0')
		}
		highest = max(highest, n)
	}
	return highest
}

func (s *stmt) Close() error { return nil }

// NumInput leaves the counting to bind, because tables are arguments too.
func (s *stmt) NumInput() int { return -1 }

// bind sorts the arguments into parameters and tables.
func (s *stmt) bind(args []driver.NamedValue) (params []vector.Value, tables []*gotypes.Slice, err error) {
	for _, arg := range args {
		if arg.Name != "" {
			return nil, nil, sqlerr.Unsupported("a named argument").WithHint("Use $1, $2 and so on.")
		}
		if table, isTable := arg.Value.(TableArg); isTable {
			slice, err := table.relation()
			if err != nil {
				return nil, nil, err
			}
			tables = append(tables, slice)
			continue
		}
		param, err := gotypes.Parameter(arg.Value)
		if err != nil {
			return nil, nil, within(fmt.Sprintf("parameter $%d", len(params)+1), err)
		}
		params = append(params, param)
	}
	if len(params) > s.mostParams {
		return nil, nil, sqlerr.New(sqlerr.ProtocolViolation, "%d parameters were given, but the query takes %d", len(params), s.mostParams)
	}
	return params, tables, nil
}

// within says in an error's message where a value was refused.
func within(place string, err error) error {
	placed := *sqlerr.From(err)
	placed.Message = place + ": " + placed.Message
	return &placed
}

func (s *stmt) start(ctx context.Context, args []driver.NamedValue) (*session.Result, error) {
	params, tables, err := s.bind(args)
	if err != nil {
		return nil, err
	}
	for _, table := range tables {
		if err := s.conn.session.Register(table.Name(), table); err != nil {
			return nil, err
		}
		// The plan keeps the table for as long as its rows are read. This fails only on a closed session.
		defer func() { _ = s.conn.session.Register(table.Name(), nil) }()
	}
	wasIdle := s.conn.session.Status() == session.Idle
	result, err := s.execute(ctx, params)
	// A script that fails between its own BEGIN and COMMIT must not leave that transaction to the pool's next user.
	if err != nil && wasIdle && s.conn.session.Status() != session.Idle {
		_ = transaction{s.conn}.Rollback() // likewise
	}
	return result, err
}

func (s *stmt) execute(ctx context.Context, params []vector.Value) (result *session.Result, err error) {
	for _, statement := range s.statements {
		if result != nil {
			if err := result.Drain(); err != nil {
				return nil, err
			}
		}
		if err := s.conn.checkAbandoned(statement); err != nil {
			return nil, err
		}
		result, err = s.conn.session.Execute(ctx, statement, params)
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (s *stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (_ driver.Result, err error) {
	if len(args) == 1 {
		if use, isBorrower := args[0].Value.(borrower); isBorrower {
			use(s.conn)
			return driver.ResultNoRows, nil
		}
	}
	defer export(&err, s.query)
	result, err := s.start(ctx, args)
	if err != nil {
		return nil, err
	}
	// Any other statement has committed by now, and must not seem to fail because the database closes.
	if result.ReturnsRows {
		if err := result.Drain(); err != nil {
			return nil, err
		}
	}
	return rowsAffected(result.RowCount()), nil
}

func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (_ driver.Rows, err error) {
	defer export(&err, s.query)
	result, err := s.start(ctx, args)
	if err != nil {
		return nil, err
	}
	return newRows(s, result), nil
}

func (s *stmt) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), named(args))
}

func (s *stmt) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), named(args))
}

func named(args []driver.Value) []driver.NamedValue {
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return values
}

type rowsAffected int64

func (n rowsAffected) RowsAffected() (int64, error) { return int64(n), nil }

func (rowsAffected) LastInsertId() (_ int64, err error) {
	defer export(&err, "")
	return 0, sqlerr.Unsupported("LastInsertId").WithHint("Use INSERT ... RETURNING.")
}
