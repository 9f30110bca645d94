package trino

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/session"
)

const projectRoot = "../../../.."

// pair is minidb and a real Trino with the same tables.
type pair struct {
	client        *Client
	local, remote *terminal
}

// newPair makes a schema of its own on the Trino that scripts/test-trino has started.
func newPair(t *testing.T) *pair {
	address := os.Getenv("MINIDB_TRINO")
	if address == "" {
		t.Skip("needs a Trino: run scripts/test-trino")
	}
	schema := fmt.Sprint("test_", time.Now().UnixNano())
	p := &pair{client: connect(t, address+"?catalog=hive&schema="+schema), local: newTerminal(t, console.Options{})}
	p.remote = newTerminal(t, console.Options{Remote: p.client})
	p.onTrino(t, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { p.onTrino(t, "DROP SCHEMA "+schema+" CASCADE") })
	return p
}

func (p *pair) onTrino(t *testing.T, statement string) {
	_, err := p.client.db.ExecContext(context.WithoutCancel(t.Context()), statement)
	require.NoError(t, err, statement)
}

// load makes tables in minidb, and gives Trino those that the queries name, as Parquet files.
func (p *pair) load(t *testing.T, script string, queries []string) {
	require.Empty(t, p.local.run(t, script))
	relations, err := p.local.Session().Relations()
	require.NoError(t, err)
	for _, relation := range relations {
		if !regexp.MustCompile("(FROM|JOIN) " + relation.Name).MatchString(strings.Join(queries, " ")) {
			continue
		}
		dir := t.TempDir()
		require.Empty(t, p.local.run(t, fmt.Sprintf("COPY %s TO %s", relation.Name, sqltext.QuoteString(filepath.Join(dir, "data.parquet")))))
		columns := mapSlice(relation.Columns, func(c session.ColumnInfo) string {
			if c.Type.Kind == types.NumericKind && c.Type.Precision == 0 {
				c.Type.Precision = types.MaxPrecision
			}
			return quoteName(c.Name) + " " + new(translator).typeName(c.Type)
		})
		p.onTrino(t, fmt.Sprintf("CREATE TABLE %s (%s) WITH (format = 'PARQUET', external_location = %s)",
			relation.Name, list(columns), sqltext.QuoteString("file://"+dir)))
	}
}

// compare checks that each query gives minidb's result or is refused with a reason, and returns how many ran.
func (p *pair) compare(t *testing.T, queries []string, ordered func(query string) bool) (ran int) {
	require.NotEmpty(t, queries)
	for _, query := range queries {
		want, got := p.local.run(t, query), p.remote.run(t, query)
		require.NotContains(t, want, "ERROR:", query)
		if strings.HasPrefix(got, "ERROR:  cannot translate") && strings.Contains(got, "DETAIL:") {
			t.Logf("refused:\n%s", got)
			continue
		}
		ran++
		if ordered(query) {
			assert.Equal(t, want, got, query)
		} else {
			assert.ElementsMatch(t, strings.Split(want, "\n"), strings.Split(got, "\n"), query)
		}
	}
	t.Logf("%d of %d queries ran on Trino", ran, len(queries))
	return ran
}

func always(string) bool { return true }

func TestOnTrinoMeaningIsKept(t *testing.T) {
	p := newPair(t)
	queries := strings.Split(strings.TrimSpace(readFile(t, "testdata/same.sql")), ";\n")
	p.load(t, readFile(t, "testdata/tables.sql"), queries)
	require.Equal(t, len(queries), p.compare(t, queries, always))
}

func TestOnTrinoWhatWouldDifferFails(t *testing.T) {
	p := newPair(t)
	p.onTrino(t, "CREATE TABLE odd AS SELECT CAST('ab' AS char(5)) AS code, '12-05-24' AS day, "+
		"'1d' AS ratio, BIGINT '3000000000000000000' AS big")
	assert.Equal(t, "ab|,2,t\n", p.remote.run(t, "\\pset format csv\n\\t\nSELECT code || '|', length(code), code = 'ab' FROM odd"))
	for query, message := range map[string]string{
		"SELECT day::date FROM odd":                  "plain form of type date",
		"SELECT ratio::float8 FROM odd":              "plain form of type double",
		"SELECT code FROM odd WHERE 0.001 / big > 0": "too small",
	} {
		assert.Contains(t, p.remote.run(t, query), message, query)
	}
}

const workloads = 9

func TestOnTrinoWorkloads(t *testing.T) {
	dir := filepath.Join(projectRoot, "bench/sql")
	paths, err := filepath.Glob(filepath.Join(dir, "queries/0*.sql"))
	require.NoError(t, err)
	p := newPair(t)
	sized := strings.NewReplacer("{layout}", "shuf", "{rows}", "200000", "{digits}", "4")
	queries := mapSlice(paths, func(path string) string { return sized.Replace(readFile(t, path)) })
	p.load(t, sized.Replace(readFile(t, filepath.Join(dir, "tables.sql"))), queries)
	require.Equal(t, workloads, p.compare(t, queries, always))
}

func TestOnTrinoCookbook(t *testing.T) {
	p := newPair(t)
	file := regexp.MustCompile(`(?:read_lines\()?'examples/(\w+)\.(?:csv'|log\*?'\))`)
	var setup strings.Builder
	var queries []string
	for _, block := range regexp.MustCompile("(?ms)^```sql\n((?:SELECT|WITH).*?)^```$").FindAllStringSubmatch(readFile(t, projectRoot+"/docs/cookbook.md"), -1) {
		for _, name := range file.FindAllStringSubmatch(block[1], -1) {
			source := strings.Replace(name[0], "examples", projectRoot+"/examples", 1)
			create := "CREATE TABLE " + name[1] + " AS"
			if !strings.Contains(setup.String(), create) {
				fmt.Fprintf(&setup, "%s SELECT * FROM %s;\n", create, source)
			}
		}
		queries = append(queries, file.ReplaceAllString(block[1], "$1"))
	}
	p.load(t, setup.String(), queries)
	ran := p.compare(t, queries, func(query string) bool { return strings.Contains(query, "\nORDER BY") })
	const refused = 5 // two for regexp_match, and one each for a distinct count in DEFINE, ASOF JOIN and SHOW TIMEOUT MATCHES
	require.Equal(t, len(queries)-refused, ran)
}
