package tests

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/format/gotypes"
	"github.com/minidb/minidb/format/pgwire"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/tests/dbtest"
)

var jsonSamples = []string{
	`[]`, `null`, `""`, `"a" == "\u0061"`, `"b"`, `-10 == -1e1`, `-9.5`, `0 == -0.0`, `1 == 1.00`, `9`, `10`, `false`, `true`,
	`[9]`, `[[]]`, `[1, 2] == [ 1.0,2 ]`, `{}`, `{"b": 1}`, `{"aa": 1, "b": 2} == {"b": 0, "b": 2.0, "aa": 1}`, `{"aa": 0, "c": 0}`,
}

// samples has values of every kind, in PostgreSQL's ascending order. Spellings of one value have == between them.
var samples = map[types.Kind][]string{
	types.BoolKind:        {"f == no", "t"},
	types.Int2Kind:        {"-32768", "0 == -0", "32767"},
	types.Int4Kind:        {"-2147483648", "9", "10"},
	types.Int8Kind:        {"-9223372036854775808", "9", "10"},
	types.Float4Kind:      {"-Infinity", "0 == -0", "0.1", "NaN"},
	types.Float8Kind:      {"-Infinity", "0 == -0", "1e300", "NaN"},
	types.NumericKind:     {"-1.5", "9 == 9.00", "10", "12345678901234567890.5"},
	types.TextKind:        {"", "B", "a", "a ", `a,"b"\`, "é"},
	types.DateKind:        {"-infinity", "0044-03-15 BC", "2024-03-09 == Mar 9, 2024"},
	types.TimeKind:        {"00:00", "09:00:00.5", "10:00"},
	types.TimestampKind:   {"1969-12-31 23:59:59.5", "2024-03-09 10:00", "infinity"},
	types.TimestampTZKind: {"-infinity", "2024-03-09 10:00+01 == 2024-03-09 09:00Z"},
	types.IntervalKind:    {"9 hours", "1 day == 24 hours", "1 month == 30 days"},
	types.JSONKind:        jsonSamples,
	types.JSONBKind:       jsonSamples,
	types.CharKind:        {" ==  ", "a == a  ", "a\t", "ab == ab "},
	types.ByteaKind:       {"", `\x00 == \000`, `\x0000`, `"a", == \x2261222c`, `\\`, `\xff`},
	types.UUIDKind: {
		"00000000-0000-0000-0000-000000000000", "0a000000-0000-0000-0000-00000000002c",
		"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 == {A0EEBC999C0B4EF8BB6D6BB9BD380A11}",
	},
	types.InetKind: {
		"9.1.2.3", "10.0.0.0/8 == 10/8", "10.1.2.3/8", "10.0.0.0/16", "10.0.0.1 == 10.0.0.1/32", "::1", "::1.2.3.4", "::ffff:1.2.3.4/120",
	},
	types.CIDRKind: {"0.0.0.0/0", "9/8", "10 == 10.0.0.0/8", "10.0/16", "192.168.1", "2001:db8::/32"},
}

// eachType gives a test every type, with each spelling of its samples and the rank of that value.
func eachType(t *testing.T, test func(t *testing.T, of types.Type, spellings []string, ranks []int)) {
	for _, of := range types.Scalars() {
		t.Run(of.Describe().Wire.Name, func(t *testing.T) {
			require.NotEmpty(t, samples[of.Kind], "every kind needs samples")
			var spellings []string
			var ranks []int
			for rank, sample := range samples[of.Kind] {
				for spelling := range strings.SplitSeq(sample, " == ") {
					spellings, ranks = append(spellings, spelling), append(ranks, rank+1)
				}
			}
			test(t, of, spellings, ranks)
		})
	}
}

func TestEveryTypeHasEveryForm(t *testing.T) {
	eachType(t, func(t *testing.T, of types.Type, spellings []string, _ []int) {
		descriptor := reflect.ValueOf(*of.Describe())
		for field, value := range descriptor.Fields() {
			isOptional := slices.Contains([]string{"Aliases", "Key", "Preferred"}, field.Name)
			require.True(t, isOptional || !value.IsZero(), "the descriptor has no %s", field.Name)
		}
		for _, spelling := range spellings {
			value, err := textio.Parse(spelling, of, time.UTC)
			require.NoError(t, err)
			checkForms(t, value)
			checkForms(t, vector.Value{Type: value.Type.ArrayOf(), Elems: []vector.Value{value, vector.Null(of)}})
		}
	})
}

func checkForms(t *testing.T, value vector.Value) {
	v, err := value.Vector()
	require.NoError(t, err)
	text, of := textio.Format(value, time.UTC), value.Type.Base()
	for _, isBinary := range []bool{false, true} {
		const countAndLength = 2 + 4
		encoder := pgwire.NewRowEncoder([]types.Field{{Type: of}}, func(int) bool { return isBinary }, time.UTC)
		sent := encoder.Append(nil, &vector.Batch{Len: 1, Cols: []*vector.Vector{v}}, 0)[countAndLength:]
		received, err := pgwire.Decode(pgwire.Describe(of).OID, sent, isBinary, time.UTC)
		require.NoError(t, err, text)
		received.Type = value.Type
		assert.Equal(t, text, textio.Format(received, time.UTC))
	}
	assert.True(t, json.Valid(textio.StandardJSON.Append(nil, v, 0, time.UTC)), text)
	if result := gotypes.NewExporter(time.UTC).Value(v, 0); !of.Array && !strings.HasSuffix(text, "infinity") {
		assert.Equal(t, gotypes.ResultType(of), reflect.TypeOf(result), text)
	}
}

// TestEveryTypeKeepsItsOrder runs each operator that compares, hashes or stores values, and checks it against the ranks.
func TestEveryTypeKeepsItsOrder(t *testing.T) {
	eachType(t, func(t *testing.T, of types.Type, spellings []string, ranks []int) {
		t.Parallel()
		dir := t.TempDir()
		db := dbtest.Open(t, filepath.Join(dir, "types.db"))
		db.SetMaxOpenConns(1)
		name := of.Describe().Wire.Name
		dbtest.Run(t, db, fmt.Sprintf("CREATE TABLE few (id int, rank int, x %[1]s); CREATE TABLE keyed (x %[1]s PRIMARY KEY)", name))
		for id, spelling := range slices.Backward(spellings) {
			dbtest.Run(t, db, "INSERT INTO few VALUES ($1, $2, $3)", id, ranks[id], spelling)
		}
		// So many repeats are stored with a dictionary, and sorted in several blocks.
		dbtest.Run(t, db, `INSERT INTO few VALUES (-1, NULL, NULL);
			CREATE TABLE many AS SELECT n, few.* FROM generate_series(1, 70000 / (SELECT count(*) FROM few)) n, few;
			INSERT INTO keyed SELECT x FROM few WHERE id >= 0 ON CONFLICT DO NOTHING; CHECKPOINT`)
		for _, query := range agreementsWithRank {
			for _, table := range []string{"few", "many"} {
				assert.True(t, dbtest.One[bool](t, db, strings.ReplaceAll(query, "$table", table)), "%s: %s", table, query)
			}
		}
		for id, spelling := range spellings {
			const query = `SELECT (SELECT count(*) FROM keyed WHERE x = $1) = 1
				AND (SELECT count(*) FROM many WHERE x = $1) = (SELECT count(*) FROM many WHERE rank = $2)
				AND bool_and((x < $1) = (rank < $2) AND (x IN ($1, $1)) = (rank = $2)) FROM many`
			assert.True(t, dbtest.One[bool](t, db, query, spelling, ranks[id]), spelling)
			// What Go is given stands for the same value.
			result := dbtest.One[any](t, db, "SELECT x FROM few WHERE id = $1", id)
			assert.Equal(t, ranks[id], dbtest.One[int](t, db, "SELECT min(rank) FROM few WHERE x = $1", result), spelling)
		}
		for _, file := range []string{"out.parquet", "out.csv", "out.jsonl"} {
			path := sqltext.QuoteString(filepath.Join(dir, file))
			dbtest.Run(t, db, "CREATE TABLE back AS TABLE few WITH NO DATA; COPY few TO "+path+"; COPY back FROM "+path)
			const changed = "SELECT count(*) FROM few FULL JOIN back USING (id) WHERE few.x IS DISTINCT FROM back.x AND to_json(few.x) <> 'null'"
			assert.Zero(t, dbtest.One[int](t, db, changed), file)
			dbtest.Run(t, db, "DROP TABLE back")
		}
		parquet := sqltext.QuoteString(filepath.Join(dir, "out.parquet"))
		assert.Equal(t, of.String(), dbtest.One[string](t, db, "SELECT pg_typeof(x) FROM "+parquet))
	})
}

// agreementsWithRank are true if x compares as rank does.
var agreementsWithRank = []string{
	"SELECT array_agg(rank) = (SELECT array_agg(rank ORDER BY rank) FROM $table) FROM (SELECT rank FROM $table ORDER BY x) sorted",
	"SELECT array_agg(rank ORDER BY ARRAY[x] DESC) = array_agg(rank ORDER BY rank DESC) FROM few",
	"SELECT array_agg(rank) = '{1}' FROM (SELECT rank FROM $table ORDER BY x LIMIT 1) top",
	"SELECT count(*) = max(high) + 1 AND bool_and(low = high) FROM (SELECT min(rank) low, max(rank) high FROM $table GROUP BY x) groups",
	"SELECT count(DISTINCT x) = max(rank) AND count(DISTINCT ARRAY[x]) = max(rank) + 1 FROM $table",
	"SELECT count(*) = (SELECT count(*) FROM keyed) + 1 FROM (SELECT x FROM $table UNION SELECT x FROM keyed) merged",
	"SELECT min_by(rank, x) = 1 AND max(x) = max_by(x, rank) FROM $table",
	"SELECT count(*) = (SELECT count(*) FROM $table JOIN few b USING (rank)) FROM $table JOIN few b USING (x)",
	"SELECT count(*) = (SELECT count(*) FROM $table a JOIN few b ON a.rank < b.rank) FROM $table a JOIN few b ON a.x < b.x",
	"SELECT bool_and(a.rank = b.rank) FROM $table a ASOF JOIN few b ON a.x >= b.x",
	"SELECT bool_and(x IN (SELECT x FROM keyed)) FROM $table",
	"SELECT bool_and(by_x = rank) FROM (SELECT rank, dense_rank() OVER (ORDER BY x) by_x FROM $table) ranked",
	"SELECT bool_and(a = b) FROM (SELECT count(*) OVER (PARTITION BY x) a, count(*) OVER (PARTITION BY rank) b FROM $table) counted",
	`SELECT count(*) = max(high) + 1 AND bool_and(low = high) FROM $table
		MATCH_RECOGNIZE (PARTITION BY x MEASURES min(rank) AS low, max(rank) AS high PATTERN (a+) DEFINE a AS true)`,
	`SELECT count(*) = max(high) AND bool_and(low = high) FROM (SELECT * FROM $table WHERE id >= 0) known
		MATCH_RECOGNIZE (ORDER BY rank MEASURES min(rank) AS low, max(rank) AS high PATTERN (a b*) DEFINE b AS x = a.x AND x <= PREV(x))`,
}
