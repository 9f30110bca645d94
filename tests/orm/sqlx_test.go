package orm

import (
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type login struct {
	Name string    `db:"user_name"`
	At   time.Time `db:"at"`
	Note *string
}

func TestSqlx(t *testing.T) {
	// This is how sqlx learns the placeholders of a driver that it has not heard of.
	sqlx.BindDriver("minidb", sqlx.DOLLAR)
	db, err := sqlx.Connect("minidb", "")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	db.MustExec("CREATE TABLE logins (user_name text, at timestamptz, note text)")

	noon := time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)
	logins := []login{{"ada", noon, new("first")}, {"bob", noon, nil}, {"eve", noon, nil}}
	tx := db.MustBegin()
	_, err = tx.NamedExec("INSERT INTO logins (user_name, at, note) VALUES (:user_name, :at, :note)", logins)
	require.NoError(t, err)
	require.NoError(t, tx.Commit())

	query, args, err := sqlx.In("SELECT * FROM logins WHERE user_name IN (?) ORDER BY user_name", []string{"ada", "bob"})
	require.NoError(t, err)
	var some []login
	require.NoError(t, db.Select(&some, db.Rebind(query), args...))
	assert.Equal(t, logins[:2], some)

	byName, err := db.PrepareNamed("SELECT * FROM logins WHERE user_name = :user_name")
	require.NoError(t, err)
	var one login
	require.NoError(t, byName.Get(&one, map[string]any{"user_name": "eve"}))
	assert.Equal(t, logins[2], one)
	assert.NoError(t, byName.Close())

	row := map[string]any{}
	require.NoError(t, db.QueryRowx("SELECT count(*) AS n, max(user_name) AS last FROM logins").MapScan(row))
	assert.Equal(t, map[string]any{"n": int64(3), "last": "eve"}, row)
}
