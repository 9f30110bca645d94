package regress

import (
	"bytes"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/dump"
	"github.com/minidb/minidb/session/settings"
)

// definitions shows what a database defines, by other means than the dump's.
const definitions = `
SELECT table_name, column_name, format_type(a.atttypid, a.atttypmod), is_nullable, column_default IS NULL, identity_generation,
  identity_start, identity_increment, col_description(a.attrelid, a.attnum)
FROM information_schema.columns JOIN pg_class c ON relname = table_name JOIN pg_attribute a ON attrelid = c.oid AND attname = column_name
ORDER BY table_name, ordinal_position;
SELECT relname, relkind, obj_description(oid) FROM pg_class ORDER BY 1, 2;
SELECT conrelid::regclass::text, conname, contype, conkey, obj_description(oid) FROM pg_constraint ORDER BY 1, 2;
SELECT indexdef FROM pg_indexes ORDER BY 1;
SELECT definition FROM minidb_functions ORDER BY 1;
`

func openDatabase(t *testing.T, path string, values settings.Values) *session.Database {
	db, err := session.Open(path, values)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

// output runs a script in a session of its own.
func output(t *testing.T, db *session.Database, script string) string {
	var printed bytes.Buffer
	stream := console.Stream{Writer: &printed}
	client, err := console.New(db, console.Options{Stdout: stream, Stderr: stream, Quiet: true, KeepGoing: true})
	require.NoError(t, err)
	require.NoError(t, client.RunReader(t.Context(), strings.NewReader(script), ""))
	require.NoError(t, client.Close())
	return printed.String()
}

// reloaded returns a database that is made from the dump of another, after checking that the two hold the same.
func reloaded(t *testing.T, original *session.Database) *session.Database {
	var script strings.Builder
	require.NoError(t, dump.Write(t.Context(), original, &script))
	restored := openDatabase(t, "", settings.Defaults())
	require.NotContains(t, output(t, restored, script.String()), "ERROR:")

	described := output(t, original, definitions)
	require.NotContains(t, described, "ERROR:")
	assert.Equal(t, described, output(t, restored, definitions))
	const listing = `COPY (SELECT format('COPY (TABLE public.%I) TO STDOUT;', table_name) FROM information_schema.tables)
		TO STDOUT (FORMAT csv, QUOTE '~')`
	contents := strings.ReplaceAll(output(t, original, listing), "~", "")
	assert.Equal(t, output(t, original, contents), output(t, restored, contents))
	return restored
}

func TestDumpsOfTheRegressionDatabasesLoadAgain(t *testing.T) {
	t.Chdir("../../../..")
	cases, err := Find("testdata/regress")
	require.NoError(t, err)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			db := openDatabase(t, "", settings.Defaults())
			_, err := c.runOn(t.Context(), db)
			require.NoError(t, err)
			reloaded(t, db)
		})
	}
}

func TestDumpOfFormat1LoadsAgain(t *testing.T) {
	values := settings.Defaults()
	values.ReadOnly = true
	reloaded(t, openDatabase(t, "../../../../testdata/format/v1.db", values))
}

func TestRestoredDatabaseGoesOnAsTheOriginal(t *testing.T) {
	original := openDatabase(t, "", settings.Defaults())
	require.Empty(t, output(t, original, `
CREATE TABLE "user" (id serial PRIMARY KEY, down bigint GENERATED ALWAYS AS IDENTITY (START WITH -1 INCREMENT BY -2), note text, gone int);
INSERT INTO "user" (note) VALUES (E'\\.\n\\.\t''é'''), (NULL), (''), ('\N');
DELETE FROM "user" WHERE id = 4;
CREATE VIEW notes AS SELECT id, note FROM "user";
CREATE VIEW shadowed AS WITH "user" AS (SELECT 0 AS id) SELECT id FROM "user" UNION ALL SELECT public."user".id FROM public."user";
CREATE FUNCTION noted() RETURNS bigint LANGUAGE sql AS 'SELECT count(note) FROM notes';
CREATE VIEW a_first AS SELECT noted(), * FROM notes;
ALTER TABLE "user" DROP COLUMN gone;
ALTER TABLE "user" RENAME COLUMN note TO remark;
ALTER TABLE "user" RENAME TO "odd ""name""";
CREATE FUNCTION three() RETURNS integer RETURN 3;
CREATE TABLE "user" (n bigint DEFAULT three() CHECK (n <= three()), flag boolean, at timestamptz DEFAULT '2024-02-29 12:00+05');
ALTER TABLE "user" ALTER COLUMN flag SET DEFAULT 1 < 2 AND true;
COMMENT ON COLUMN notes.note IS 'it''s';
CREATE TABLE computed AS SELECT 1 AS id, 1.50 * 2 AS total, ARRAY[1.5 * 2] AS parts, 'a'::varchar(3) AS code;
ALTER TABLE computed ADD PRIMARY KEY (id), ALTER COLUMN code SET DEFAULT 'b', ADD COLUMN n serial;

CREATE TABLE logins (name text, at timestamp, ok boolean);
CREATE LIVE VIEW alerts WITH (lateness = '0 seconds') AS SELECT * FROM logins MATCH_RECOGNIZE (
  PARTITION BY name ORDER BY at MEASURES LAST(at) AS ended PATTERN (failure{2}) WITHIN INTERVAL '1 hour' DEFINE failure AS NOT ok);
CREATE VIEW alerted AS SELECT name FROM alerts;
INSERT INTO logins VALUES ('ada', '2024-01-01 10:00', false), ('ada', '2024-01-01 10:01', false), ('bob', '2024-01-01 10:02', false);
INSERT INTO logins VALUES ('eve', '2024-01-01 10:03', true);`))
	restored := reloaded(t, original)

	const next = `\pset format csv
\t
INSERT INTO "odd ""name""" (remark) VALUES ('new') RETURNING id, down;
INSERT INTO "user" DEFAULT VALUES RETURNING *;
INSERT INTO logins VALUES ('bob', '2024-01-01 10:04', false), ('eve', '2024-01-01 10:05', true);
SELECT seq, name FROM alerts;`
	for _, db := range []*session.Database{original, restored} {
		assert.Equal(t, "5,-9\n3,t,2024-02-29 07:00:00+00\n1,ada\n2,bob\n", output(t, db, next))
	}
}

// In format 1, Parquet's UUID and binary columns were text, and folders made no columns. The values are those that the release gives.
func TestViewsOfFormat1ReadFilesAsBefore(t *testing.T) {
	kept, err := os.ReadFile("../../../../testdata/format/v1-files.db")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("kept.db", kept, 0o644))
	require.NoError(t, os.MkdirAll("days/day=1", 0o755))
	original := openDatabase(t, "kept.db", settings.Defaults())
	require.Empty(t, output(t, original,
		`COPY (SELECT md5('1')::uuid AS id, 'ab'::bytea AS word, '\xff00'::bytea AS blob) TO 'days/day=1/ids.parquet'`))
	for _, db := range []*session.Database{original, reloaded(t, original)} {
		assert.Equal(t, "C4CA4238,AB,\\xff00\nc4ca4238-a0b9-2382-0dcc-509a6f75849b,ab,\\xff00\n",
			output(t, db, "\\pset format csv\n\\t\nTABLE named; TABLE called;"))
	}
}

func TestRestoredDatabaseFollowsAFileFromItsPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	name := `it's "a".csv`
	if runtime.GOOS == "windows" {
		name = "it's a.csv" // no name there can hold a double quote
	}
	// follow writes a file, and loads it until its last line has come.
	follow := func(db *session.Database, text string) string {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
		for {
			stopped := output(t, db, "SET statement_timeout = 100; COPY t FROM "+sqltext.QuoteString(name)+" (FOLLOW, HEADER false);")
			require.Contains(t, stopped, "timeout")
			rows := output(t, db, "COPY t TO STDOUT;")
			if strings.HasSuffix(rows, text[len(text)-2:]) {
				return rows
			}
		}
	}
	original := openDatabase(t, "", settings.Defaults())
	require.Empty(t, output(t, original, "CREATE TABLE t (n int);"))
	follow(original, "1\n2\n")
	assert.Equal(t, "1\n2\n3\n", follow(reloaded(t, original), "1\n2\n3\n"))
}
