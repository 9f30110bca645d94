package console

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

// transcript runs a script past any error, and returns both streams as one.
func transcript(t *testing.T, script string, adjust ...func(*Options)) string {
	var out bytes.Buffer
	options := Options{Stdout: Stream{Writer: &out}, Stderr: Stream{Writer: &out}, Quiet: true, KeepGoing: true}
	for _, change := range adjust {
		change(&options)
	}
	db, err := session.Open("", settings.Defaults())
	require.NoError(t, err)
	c, err := New(db, options)
	require.NoError(t, err)
	if err := c.RunReader(t.Context(), strings.NewReader(script), ""); err != nil {
		out.WriteString("[" + err.Error() + "]")
	}
	require.NoError(t, c.Close())
	require.NoError(t, db.Close())
	return out.String()
}

func bareCSV(o *Options) { o.Look = render.Options{Format: render.CSV, TuplesOnly: true} }

func TestHelpExamplesRun(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, topic := range topics() {
		syntax, example, found := strings.Cut(topic.text, "\nExample:\n")
		require.True(t, found && strings.HasPrefix(syntax, "Syntax:\n"), topic.names)
		assert.NotRegexp(t, `ERROR:|\(0 rows\)`, transcript(t, example), topic.names)
	}
}

func TestHelpFindsTopics(t *testing.T) {
	assert.Contains(t, transcript(t, `\h`), "  pattern ")
	assert.Contains(t, transcript(t, `\h  MATCH_RECOGNIZE;`), "PERMUTE")
	assert.Regexp(t, `(?s)CREATE TABLE:.*CREATE VIEW:`, transcript(t, `\h create`))
	assert.Contains(t, transcript(t, `\h insert into`), "INSERT:")
	assert.Contains(t, transcript(t, `\h patern`), `Perhaps you meant "pattern".`)
	assert.Contains(t, transcript(t, `\?`), `\plot X Y`)
}

func TestCommands(t *testing.T) {
	for script, want := range map[string]string{
		`\echo  a   'b  ''c''' "d"`:                        "a b  'c' \"d\"\n",
		"SELECT 1 \\g\n\\g\nSELECT \\r\n\\p":               "1\n1\nSELECT 1\n",
		"\\pset null '<null>'\nSELECT NULL;":               "<null>\n",
		"\\t\n\\format jsonl\nSELECT 1 AS n;":              "{\"n\":1}\n",
		"\\format table\nSELECT 1 AS n \\gx":               "n | 1\n\n",
		"\\copy (SELECT 1, 2) TO STDOUT CSV":               "1,2\n",
		"SELECT 1;\n\\q\nSELECT 2;":                        "1\n[quit]",
		"\xff\xfeS\x00E\x00L\x00E\x00C\x00T\x00 \x007\x00": "7\n",
		`\nope`:                   "ERROR:  invalid command \\nope (SQLSTATE 42601)\nHINT:  \\? lists the commands.\n",
		`\i`:                      "ERROR:  invalid arguments for \\i (SQLSTATE 42601)\nHINT:  The usage is \\i FILE\n",
		"DROP TABLE IF EXISTS t;": "NOTICE:  table \"t\" does not exist, skipping\n",
	} {
		assert.Equal(t, want, transcript(t, script, bareCSV), script)
	}
	assert.Regexp(t, `^1\nTime: \d+\.\d{3} ms\n2\n$`, transcript(t, "\\timing on\nSELECT 1;\n\\timing\nSELECT 2;", bareCSV))
}

func TestDescribe(t *testing.T) {
	const setup = `CREATE TABLE items (id int PRIMARY KEY, name text DEFAULT 'x'); INSERT INTO items VALUES (1);
		CREATE VIEW "Names" AS SELECT name FROM items;` + "\n"
	assert.Equal(t, "public,items,table,1\n", transcript(t, setup+`\dt`, bareCSV))
	assert.Equal(t, "public,Names,view,\n", transcript(t, setup+`\dv public.n*`, bareCSV))
	assert.Equal(t, "Did not find any views.\n", transcript(t, setup+`\dv "names"`, bareCSV))
	assert.Equal(t, strings.Join([]string{
		`         Table "public.items"`,
		" Column |  Type   | Nullable | Default ",
		"--------+---------+----------+---------",
		" id     | integer | not null | ",
		" name   | text    |          | 'x'",
		"Constraints:",
		`    "items_pkey" PRIMARY KEY (id)`, "", ""}, "\n"), transcript(t, setup+`\d ITEMS`))
	assert.Contains(t, transcript(t, setup+`\d "Names"`), "View definition:\nSELECT name FROM items\n")
	assert.Contains(t, transcript(t, setup+`\d itmes`), `Perhaps you meant "items".`)
}

func TestEveryKindOfFunctionIsListed(t *testing.T) {
	assert.Regexp(t, `^split_part,`, transcript(t, `\df split_p*`, bareCSV))
	for _, name := range []string{"regexp_match", "sum", "lag", "coalesce", "unnest", "match_number"} {
		assert.Regexp(t, "^"+name+",", transcript(t, `\df `+name, bareCSV))
	}
	assert.Regexp(t, "^regexp_match,", transcript(t, `\h regexp_match`, bareCSV))
}

func TestDescribeFile(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("it's.csv", []byte("Day;Amount\n13.03.2025;12,50\n"), 0o666))
	assert.Equal(t, "Day,date\nAmount,numeric\n", transcript(t, `\d 'it''s.csv'`, bareCSV))
}

func TestFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("a b", 0o777))
	for path, content := range map[string]string{"a b/outer.sql": `\ir inner.sql`, "a b/inner.sql": "SELECT 1", "loop.sql": "\\i loop.sql\n\\i loop.sql"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	}
	assert.Equal(t, "shown\n2\n", transcript(t, "\\o out.csv\n\\i 'a b/outer.sql'\n\\echo shown\n\\o\nSELECT 2;", bareCSV))
	written, err := os.ReadFile("out.csv")
	require.NoError(t, err)
	assert.Equal(t, "1\n", string(written))
	assert.Equal(t, 1, strings.Count(transcript(t, `\i loop.sql`), "SQLSTATE 54000"))
}

func TestCopyDataIsNeverRunAsSQL(t *testing.T) {
	const data = " FROM STDIN;\n1\nSELECT 'ran';\n\\.\n"
	assert.Equal(t, "1\nSELECT 'ran';\n", transcript(t, "CREATE TABLE t (a text); COPY t"+data+"TABLE t;", bareCSV))
	for _, setup := range []string{"CREATE TABLE t (a int);", ""} {
		assert.Regexp(t, `(?s)^ERROR:.*\n2\n$`, transcript(t, setup+"COPY t"+data+"SELECT 2;", bareCSV))
		assert.NotContains(t, transcript(t, setup+"COPY t"+data, bareCSV), "\nran\n")
	}
}

func TestDataCannotDriveATerminal(t *testing.T) {
	const query = `SELECT E'\x1b[2J' AS "` + "\x1b" + `"`
	for _, format := range render.Formats {
		script := "\\format " + format + "\n" + query + "; COPY (" + query + ") TO STDOUT CSV; SELECT E'\\x1b'::int;"
		assert.NotContains(t, transcript(t, script, func(o *Options) { o.Stdout.Terminal = true }), "\x1b", format)
	}
	assert.Equal(t, "\x1b[2J\n", transcript(t, query, bareCSV))
}

func TestPlot(t *testing.T) {
	t.Chdir(t.TempDir())
	const query = "SELECT n, n * n AS square, CASE WHEN n > 3 THEN 'big' END AS size FROM generate_series(1, 5) AS s(n)"
	direct := transcript(t, query+` \plot n SQUARE 3`, bareCSV)
	assert.Regexp(t, `(?s)^square by n\n.*● big \(2\)`, direct)
	assert.Equal(t, transcript(t, query, bareCSV)+direct, transcript(t, query+";\n\\plot n square size", bareCSV))

	assert.Empty(t, transcript(t, query+` \plot n square out.svg`))
	assert.Empty(t, transcript(t, query+` \plot n n,square title='Two lines' out.PNG`))
	for name, start := range map[string]string{"out.svg": "<svg ", "out.PNG": "\x89PNG"} {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(string(content), start), name)
	}
	assert.Regexp(t, `^square by n, for each size\n`, transcript(t, query+` \plot n square by=size`))
	for script, want := range map[string]string{
		query + ` \plot square`:           "needs a column for X",
		`\plot a b`:                       "there is no result to plot",
		query + ` \plot n sqare`:          `Perhaps you meant "square".`,
		query + ` \plot size size`:        `cannot plot column "size" of type text`,
		query + ` \plot n square out.jpg`: "must end in .svg or .png",
		query + ` \plot n n,square size`:  "cannot have a label too",
		`SELECT n::text, n FROM generate_series(1, 1000) n \plot 1 2`: "cannot plot more than 200 bars",
		query + ` LIMIT 0 \plot n n`:                                  "there are no points to plot",
		query + ` \plot n n no/such/dir.svg`:                          "SQLSTATE 58P01",
	} {
		assert.Contains(t, transcript(t, script), want)
	}
}

func TestPlotAxes(t *testing.T) {
	const days = "SELECT DATE '2025-01-01' + n AS day, n * n AS square FROM generate_series(1, 20) AS n"
	assert.Equal(t, transcript(t, days+` \plot day square`), transcript(t, days+` ORDER BY md5(n::text) \plot day square`))
	assert.NotContains(t, transcript(t, `SELECT n::numeric AS year, n FROM generate_series(2020, 2022) AS n \plot year n`), "2020.5")
}

func TestBars(t *testing.T) {
	// A chart is 80 columns wide, which leaves these bars 69.
	want := "Funnel\n" + "view │" + strings.Repeat("█", 69) + " 138\n" + "cart │" + strings.Repeat("█", 10) + "▌ 21\n" + " pay │ 0\n"
	const rows = `SELECT * FROM (VALUES ('view', 138), ('cart', 21), ('pay', 0)) AS v(step, n)`
	assert.Equal(t, want, transcript(t, rows+` \plot step n title=Funnel`))
	assert.Equal(t, want, transcript(t, rows+` \plot n step title=Funnel`))
	assert.Equal(t, want, transcript(t, `SELECT 138 AS view, 21 AS cart, 0 AS pay \plot view,cart,pay title=Funnel`))
}

func TestVariables(t *testing.T) {
	const hostile = `x\'); DROP TABLE t; --"`
	given := func(o *Options) { o.Variables = Variables{"n": "2", "evil": hostile} }
	for script, want := range map[string]string{
		`SELECT :n + 1, ':n', 1::text AS "a:n", $$:n$$ /* :evil */;`:      "3,:n,1,:n\n",
		`SELECT :'evil' = $$` + hostile + `$$;`:                           "t\n",
		`SELECT "x\'); DROP TABLE t; --""" FROM (SELECT 7 AS :"evil") t;`: "7\n",
		"\\set below -5\nSELECT 1-:below;":                                "6\n",
		"\\set path a\\\nSELECT :'path', 'a' LIKE:'evil';":                "a\\,f\n",
		`SELECT CASE WHEN false THEN '' ELSE:'evil' END = :'evil';`:       "t\n",
		"\\set list 1, :n\nSELECT :list;\n\\echo :list :'n' :other":       "1,2\n1,2 '2' :other\n",
		"\\set both 'SELECT 1; SELECT 2'\n:both;":                         "1\n2\n",
		"\\unset n\nSELECT (ARRAY[5, 6])[1:n] FROM (SELECT 1 AS n) t;":    "{5}\n",
		"\\unset evil\n\\set":                                             "n = '2'\n",
		"SELECT :n \\g\n\\copy (SELECT :n) TO STDOUT":                     "2\n2\n",
	} {
		assert.Equal(t, want, transcript(t, script, bareCSV, given), script)
	}
	assert.Contains(t, transcript(t, "\\set v a\\tb\nSELECT E'x'\n:'v';"), "syntax error", "the value must not be read with escapes")
	assert.Contains(t, transcript(t, `SELECT * FROM :'file';`), `variable "file" is not set`)
	assert.Contains(t, transcript(t, `\set a-b 1`), `invalid variable name "a-b"`)
}

func TestVariablesThatPsqlObeys(t *testing.T) {
	assert.NotContains(t, transcript(t, "\\set ON_ERROR_STOP on\nSELECT 1/0;\n\\echo reached"), "reached")
	stopping := func(o *Options) { o.KeepGoing = false }
	assert.Contains(t, transcript(t, "\\set ON_ERROR_STOP 0\nSELECT 1/0;\n\\echo reached", stopping), "reached")
	assert.Contains(t, transcript(t, `\set AUTOCOMMIT off`), "AUTOCOMMIT off is not supported")
}

func TestVariableNamesAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("it's here.csv", []byte("n\n7\n"), 0o666))
	given := func(o *Options) { o.Variables = Variables{"file": "it's here.csv"} }
	assert.Equal(t, "7\nn,bigint\nn,bigint\nn,bigint\n", transcript(t, "SELECT * FROM :'file';\n\\d :file\n\\d :'file'\n\\d it*.csv", bareCSV, given))
}

func TestWatch(t *testing.T) {
	const counting = "CREATE TABLE t (n serial);\nINSERT INTO t DEFAULT VALUES RETURNING "
	assert.Equal(t, "1\n2\n3\n", transcript(t, counting+`n \watch 0.001 count=3`, bareCSV))
	assert.Regexp(t, `^1\n2\nERROR:  division by zero`, transcript(t, counting+`2 / (3 - n) \watch i=0`, bareCSV))
	assert.Contains(t, transcript(t, `\watch`), "there is no statement to watch")
	assert.Contains(t, transcript(t, `SELECT 1; \watch soon`), `invalid argument "soon"`)
}

func TestProgram(t *testing.T) {
	assert.Regexp(t, `^one\s+3\n$`, transcript(t, "\\!echo one\n\\! exit 3\n\\echo :SHELL_EXIT_CODE"))
}

func TestHelpFindsRecipes(t *testing.T) {
	assert.Contains(t, transcript(t, `\h ssh`), "Alerts by subnet")
	assert.NotRegexp(t, `(?m)^\S.{80}`, transcript(t, `\h funnel`), "the pager would cut off long lines of prose")
	for _, word := range []string{"funnel", "session", "sessions"} {
		shown := transcript(t, `\h `+word)
		assert.Regexp(t, `(?is)^RECIPE: [^\n]*`+word+`.*\n  +PATTERN \(`, shown)
		assert.NotContains(t, shown, "```")
	}
}
