// Package dbtest shortens the tests that use minidb through database/sql.
package dbtest

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
)

// Endless is a query that runs until it is cancelled.
const Endless = "SELECT i FROM generate_series(1, 1000000000000000) i"

// Open opens a database that is closed when the test ends.
func Open(t testing.TB, name string) *sql.DB {
	t.Helper()
	db, err := sql.Open("minidb", name)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// Runner is a sql.DB or a sql.Tx.
type Runner interface {
	Exec(query string, args ...any) (sql.Result, error)
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// Run executes a statement that must succeed.
func Run(t testing.TB, db Runner, query string, args ...any) {
	t.Helper()
	_, err := db.Exec(query, args...)
	require.NoError(t, err, query)
}

// One returns the only value of a query.
func One[T any](t testing.TB, db Runner, query string, args ...any) (value T) {
	t.Helper()
	require.NoError(t, db.QueryRow(query, args...).Scan(&value), query)
	return value
}

// All returns the rows of a query.
func All(t testing.TB, db Runner, query string, args ...any) (result [][]any) {
	t.Helper()
	rows, err := db.Query(query, args...)
	require.NoError(t, err, query)
	columns, err := rows.Columns()
	require.NoError(t, err)
	for rows.Next() {
		values, pointers := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			pointers[i] = &values[i]
		}
		require.NoError(t, rows.Scan(pointers...))
		result = append(result, values)
	}
	require.NoError(t, rows.Err(), query)
	return result
}

// Failure returns the error of a statement.
func Failure(db Runner, query string, args ...any) error {
	_, err := db.Exec(query, args...)
	return err
}

// RequireCode asserts the SQLSTATE of an error, and returns the error.
func RequireCode(t testing.TB, code string, err error) minidb.Error {
	t.Helper()
	var known *minidb.Error
	require.ErrorAs(t, err, &known)
	require.Equal(t, code, known.Code, "%v", err)
	return *known
}
