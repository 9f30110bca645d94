package minidb_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
)

func open(t testing.TB, name string) *sql.DB {
	t.Helper()
	db, err := sql.Open("minidb", name)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// runner is a sql.DB or a sql.Tx.
type runner interface {
	Exec(query string, args ...any) (sql.Result, error)
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

func run(t testing.TB, db runner, query string, args ...any) {
	t.Helper()
	_, err := db.Exec(query, args...)
	require.NoError(t, err, query)
}

func one[T any](t testing.TB, db runner, query string, args ...any) (value T) {
	t.Helper()
	require.NoError(t, db.QueryRow(query, args...).Scan(&value), query)
	return value
}

func all(t testing.TB, db runner, query string, args ...any) (result [][]any) {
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

func failure(db runner, query string, args ...any) error {
	_, err := db.Exec(query, args...)
	return err
}

func requireCode(t testing.TB, code string, err error) minidb.Error {
	t.Helper()
	var known *minidb.Error
	require.ErrorAs(t, err, &known)
	require.Equal(t, code, known.Code, "%v", err)
	return *known
}
