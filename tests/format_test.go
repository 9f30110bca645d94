package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/tests/dbtest"
)

func copyDatabase(t *testing.T, from, to string) {
	for _, suffix := range []string{"", storage.LogSuffix} {
		data, err := os.ReadFile(from + suffix)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(to+suffix, data, 0o644))
	}
}

// TestKeptDatabaseOpens compares a file that an earlier build wrote with what its statements give today.
// The file stands for every database of its format, so it must never be written again.
func TestKeptDatabaseOpens(t *testing.T) {
	const kept = "../testdata/format/v1.db"
	script, err := os.ReadFile("../testdata/format/v1.sql")
	require.NoError(t, err)
	fresh, path := dbtest.Open(t, filepath.Join(t.TempDir(), "fresh.db")), filepath.Join(t.TempDir(), "kept.db")
	dbtest.Run(t, fresh, string(script))
	copyDatabase(t, kept, path)

	checked, err := storage.Open(path, storage.Options{ReadOnly: true})
	require.NoError(t, err)
	report, err := checked.Check(t.Context())
	require.NoError(t, err)
	require.Empty(t, report.Problems)
	require.EqualValues(t, 609+69799, report.Rows)
	require.NoError(t, checked.Close())

	db := dbtest.Open(t, path)
	require.Equal(t, "updated", dbtest.One[string](t, db, "SELECT few FROM every_type WHERE id = 1"), "from the log")
	require.Equal(t, "246913578024691357802469.13578", dbtest.One[string](t, db, "SELECT wide FROM every_type WHERE id = 2"))
	for _, query := range []string{
		"TABLE every_type", "TABLE two_groups", "TABLE carts",
		"SELECT table_name, column_name, data_type, is_nullable, column_default FROM information_schema.columns WHERE table_schema = 'public'",
		"INSERT INTO every_type DEFAULT VALUES RETURNING *",
	} {
		// Printed, since NaN equals nothing.
		require.True(t, fmt.Sprint(dbtest.All(t, fresh, query)) == fmt.Sprint(dbtest.All(t, db, query)), query)
	}
	dbtest.RequireCode(t, "23505", dbtest.Failure(db, "INSERT INTO every_type (many) VALUES ('row 2')"))
	dbtest.RequireCode(t, "23514", dbtest.Failure(db, "INSERT INTO every_type (i4) VALUES (-1)"))

	require.NoError(t, db.Close())
	require.NoError(t, os.Remove(path))
	copyDatabase(t, kept, path)
	require.NoError(t, os.Remove(path+storage.LogSuffix))
	require.Equal(t, 1, dbtest.One[int](t, dbtest.Open(t, path), "TABLE dropped"), "without its log, the file is the last checkpoint")
}

// TestKeptDatabaseOfFormat2GoesOn gives a kept file and a fresh one the same further statements.
func TestKeptDatabaseOfFormat2GoesOn(t *testing.T) {
	script, err := os.ReadFile("../testdata/format/v2.sql")
	require.NoError(t, err)
	fresh, path := dbtest.Open(t, ""), filepath.Join(t.TempDir(), "kept.db")
	dbtest.Run(t, fresh, string(script))
	copyDatabase(t, "../testdata/format/v2.db", path)
	db := dbtest.Open(t, path)
	for _, query := range []string{
		"INSERT INTO logins (at, account, outcome) SELECT at, account, outcome FROM source WHERE i > 630 RETURNING twice(id)",
		"TABLE logins", "TABLE break_ins ORDER BY entered", "SELECT seq FROM break_ins ORDER BY 1",
		"SELECT proname FROM pg_proc WHERE proname IN ('doomed', 'twice')",
		"SELECT indexdef FROM pg_indexes ORDER BY 1", "SELECT description FROM pg_description ORDER BY 1",
	} {
		want := dbtest.All(t, fresh, query)
		require.NotEmpty(t, want, query)
		require.Equal(t, want, dbtest.All(t, db, query), query)
	}
	dbtest.RequireCode(t, "23505", dbtest.Failure(db, "INSERT INTO logins (at, u) VALUES ('2026-01-01', md5('1')::uuid)"))
	dbtest.RequireCode(t, "428C9", dbtest.Failure(db, "UPDATE logins SET id = 1"))
}

// The kept file's views have open attempts, a row that has not settled, and a late one.
func TestKeptLiveViewsFinishTheirMatches(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kept.db")
	copyDatabase(t, "../testdata/format/v2.db", path)
	db := dbtest.Open(t, path)
	matches := func(view, columns string) string {
		return dbtest.One[string](t, db, "SELECT string_agg(concat_ws(' ', "+columns+"), ', ' ORDER BY seq) FROM "+view)
	}
	require.Equal(t, "1 1 3", matches("counted", "number, began, ended"))
	require.Equal(t, "2 3", matches("undone", "began, ended"))
	dbtest.Run(t, db, "INSERT INTO steps SELECT v.*, s.* EXCLUDE (ts, x) FROM steps AS s, (VALUES (7, -1), (8, 0)) AS v WHERE s.ts = 0")
	require.Equal(t, "1 1 3, 2 4 6", matches("counted", "number, began, ended"))
	require.Equal(t, "2 3, 1 7, 4 6", matches("undone", "began, ended"))
	require.Equal(t, "character varying", dbtest.One[string](t, db, "SELECT pg_typeof(vc)::text FROM steps LIMIT 1"))
	require.Equal(t, 9, dbtest.One[int](t, db, "SELECT x FROM late_rows('undone')"))
}

func TestKeptDefinitionsKeepTheirMeaning(t *testing.T) {
	path := keptCopy(t, "v1-definitions.db")
	// The second opening reads what the migration wrote.
	for range 2 {
		db := dbtest.Open(t, path)
		require.Equal(t, [][]any{{int64(1)}}, dbtest.All(t, db, "TABLE aliased"))
		require.Equal(t, [][]any{{int64(7), int64(8)}}, dbtest.All(t, db, "TABLE doubled"))
		require.Equal(t, "2024-03-01 09:00:00+00", dbtest.One[string](t, db, "INSERT INTO t (k) VALUES (5) RETURNING at::text"))
		dbtest.RequireCode(t, "23514", dbtest.Failure(db, "INSERT INTO t VALUES (5, '2023-12-31')"))
		require.NoError(t, db.Close())
	}
}

// In format 1, jsonb meant json and char meant varchar. The values are those that the release gives.
func TestKeptDefinitionsKeepTheirTypes(t *testing.T) {
	path := keptCopy(t, "v1-types.db")
	for range 2 {
		db := dbtest.Open(t, path)
		require.Equal(t, [][]any{{`{"y" : 1e2, "x": [1,2]}`, "[1,2]", "[1,2]", `{"y": 1e2, "x": [1,2], "a": 0}`, "ab |"}},
			dbtest.All(t, db, "SELECT doc, jsonb_extract_path, e, merged, code FROM v LIMIT 1"))
		require.Equal(t, [][]any{{int64(32), `{"b":1, "a":2}`, `{"b" : 1, "a" : 2}`, "ab"}},
			dbtest.All(t, db, "INSERT INTO t DEFAULT VALUES RETURNING length(id), doc, built, code"))
		dbtest.RequireCode(t, "23514", dbtest.Failure(db, `INSERT INTO t (doc) VALUES ('{"z":0}')`))
		require.NoError(t, db.Close())
	}
}

// The values are those that the release gives.
func TestKeptDefinitionsKeepTheirSpellings(t *testing.T) {
	db := dbtest.Open(t, keptCopy(t, "v1-spellings.db"))
	require.Equal(t, [][]any{{"a[b]c", 2e-100, "text"}}, dbtest.All(t, db, "TABLE v"))
	dbtest.Run(t, db, "INSERT INTO words VALUES ('été')")
	dbtest.RequireCode(t, "23514", dbtest.Failure(db, "INSERT INTO words VALUES ('a1')"))
}

// keptCopy returns the path of a copy of a kept database that has no log.
func keptCopy(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("../testdata/format", name))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, data, 0o644))
	return path
}

func TestKeptViewStillGuessesAnEncoding(t *testing.T) {
	db := dbtest.Open(t, keptCopy(t, "v1-spellings.db"))
	t.Chdir(t.TempDir())
	for _, text := range []string{"city,n\nK\xf6ln,1\n", "city,n\nKöln,1\n"} {
		require.NoError(t, os.WriteFile("cities.csv", []byte(text), 0o644))
		require.Equal(t, "Köln", dbtest.One[string](t, db, "TABLE cities"))
	}
}
