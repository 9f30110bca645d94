package server_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// clientsVariable turns on the tests with other programs, which scripts/test-clients installs. Once it is set, a missing one is a failure.
const clientsVariable = "MINIDB_TEST_CLIENTS"

func needClients(t *testing.T) {
	if os.Getenv(clientsVariable) == "" {
		t.Skip("needs psql, Python and Java: run scripts/test-clients")
	}
}

func run(t *testing.T, input, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	// No PG variable of the caller's may point the program elsewhere.
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "LC_ALL=C.UTF-8"}
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestPsql(t *testing.T) {
	needClients(t)
	edit, rootFile := withTLS(t)
	dsn := serve(t, edit).dsn("sslmode=verify-full channel_binding=require sslrootcert=" + rootFile)
	script := `CREATE TABLE ticks (at integer PRIMARY KEY, price numeric(5,2) DEFAULT 1 CHECK (price > 0));
CREATE VIEW recent AS SELECT * FROM ticks WHERE at > 1;
CREATE INDEX by_price ON ticks (price);
CREATE FUNCTION doubled(n integer) RETURNS integer RETURN 2 * n;
COMMENT ON TABLE ticks IS 'prices';
COPY ticks FROM STDIN CSV;
1,9.5
2,7
\.
\dt
\dv rec*
\dn
\copy (TABLE recent) TO pstdout CSV HEADER
SELECT prise FROM ticks;
`
	assert.Equal(t, `CREATE TABLE
CREATE VIEW
CREATE INDEX
CREATE FUNCTION
COMMENT
COPY 2
public|ticks|table|ada
public|recent|view|ada
public|ada
at,price
2,7.00
ERROR:  column "prise" does not exist
LINE 1: SELECT prise FROM ticks;
               ^
HINT:  Perhaps you meant "price".
`, run(t, script, "psql", "-X", "-At", dsn))
	for command, expected := range map[string]string{
		`\l`:         "any|ada|UTF8|",
		`\d ticks`:   "at|integer||not null|\nprice|numeric(5,2)|||1\n",
		`\d+ recent`: "price|numeric(5,2)|",
		`\l+`:        " bytes|pg_default|",
		`\dt+`:       "|prices\n",
		`\df`:        "public|doubled|integer|n integer|func\n(1 row)",
		`\df+ lag`:   "|window|",
		`\dx`:        "(0 rows)",
		`\du`:        "ada|",
		`\dp`:        "public|ticks|table|",
		`\di`:        "public|ticks_pkey|index|ada|ticks\n",
	} {
		assert.Contains(t, run(t, "", "psql", "-X", "-A", "-c", command, dsn), expected)
	}
	assert.Contains(t, run(t, "", "psql", "-X", "-c", `\d ticks`, dsn+" target_session_attrs=primary"), `"by_price" btree (price)`)
}

func TestPgbench(t *testing.T) {
	needClients(t)
	f := serve(t)
	conn := f.connect()
	f.exec(conn, `CREATE TABLE ticks AS SELECT n % 10 AS sym, n AS at, n * 7919 % 101 AS price FROM generate_series(1, 10000) AS n;
		CREATE TABLE runs (sym integer, matches bigint)`)
	for _, mode := range []string{"simple", "extended", "prepared"} {
		output := run(t, "", "pgbench", "-n", "-f", "testdata/pattern.pgbench", "-M", mode, "-c", "32", "-j", "2", "-t", "10", f.dsn(""))
		assert.Contains(t, output, "actually processed: 320/320", mode)
		assert.Contains(t, output, "failed transactions: 0 ", mode)
	}
	assert.Equal(t, 3*320, f.count(conn, "runs WHERE matches > 0"))
	assert.Equal(t, f.count(conn, "(SELECT DISTINCT sym FROM runs)"), f.count(conn, "(SELECT DISTINCT sym, matches FROM runs)"))
}

func TestPython(t *testing.T) {
	needClients(t)
	for _, script := range []string{"psycopg_client.py", "pandas_client.py", "adbc_client.py"} {
		t.Run(script, func(t *testing.T) {
			assert.Equal(t, "ok\n", run(t, "", "python3", "testdata/"+script, serve(t).dsn("")))
		})
	}
}

func TestJDBC(t *testing.T) {
	needClients(t)
	const debianDriver = "/usr/share/java/postgresql.jar"
	url := "jdbc:postgresql://" + serve(t).address + "/any?user=ada&password=" + password
	assert.Equal(t, "ok\n", run(t, "", "java", "-cp", debianDriver, "testdata/JdbcClient.java", url))
}
