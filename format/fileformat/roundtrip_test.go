package fileformat

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var tables = flag.Int("tables", 100, "how many random tables TestCopyReturnsAnyTableUnchanged writes")

// awkwardValues are, for each type, values in PostgreSQL's text format that a guess could take for something else.
var awkwardValues = [][]string{
	{"text", "", " ", "1,2", "1.234", "007", "None", "NULL", "NA", `\\N`, "-", "#DIV/0!", "Total", "Grand total", "# note", "#", "a;b;c", "1;2", "a|b",
		`a\tb`, `a\nb`, `a\rb`, `"`, `""`, `'`, `\\`, `\\.`, "sep=;", "kg", "13/01/2024", "$5", "=1", "\uFEFFa", "é", " a  b ", "true", "{}", "(empty)"},
	{"bigint", "0", "-1", "1234", "2024", "2025", "9007199254740993", "-9223372036854775808"},
	{"double precision", "1.234", "-0", "NaN", "Infinity", "1e-300", "0.30000000000000004", "1e+22", "2.5"},
	{"real", "1.234", "NaN", "3.4e+38"},
	{"numeric(20,3)", "1.234", "0.000", "-12345678901234567.890"},
	{"boolean", "t", "f"},
	{"date", "2024-03-04", "0001-01-01", "0044-03-15 BC", "infinity", "12345-01-02"},
	{"timestamp", "2024-03-04 10:15:00", "1969-12-31 23:59:59.999999", "-infinity"},
	{"timestamptz", "2024-03-04 10:15:00+00", "0044-03-15 12:00:00+00 BC"},
	{"time", "00:00:00", "24:00:00", "09:05:00.5"},
	{"interval", "00:00:00", "1 year 2 days 00:00:03.004"},
	{"json", `{"a":[1,"x,y"]}`, `"NA"`, "1.50", "[]", "true"},
	{"text[]", "{}", `{"a b",NULL,"",-}`},
	{"uuid", "00000000-0000-0000-0000-000000000000"},
	{"bytea", `\\x`, `\\x00ff`},
	{"inet", "192.168.100.200", "::1/64"},
	{"jsonb", `{"a": 1}`, `"-"`},
	{"char(3)", "NA ", "   "},
	{"integer[]", "{1,234}", "{NULL}"},
}

// randomTable returns some columns, and rows for them in PostgreSQL's text format.
func randomTable(random *rand.Rand) (columns, data string) {
	var declarations []string
	rows := make([][]string, random.IntN(6))
	for i := range 1 + random.IntN(4) {
		kind := awkwardValues[random.IntN(2)*random.IntN(len(awkwardValues))] // half are text
		name := []string{"c%d", `"#%d"`, `"202%d"`, `"a, %d"`}[random.IntN(2)*random.IntN(4)]
		declarations = append(declarations, fmt.Sprintf(name, i)+" "+kind[0])
		// Columns of few distinct values give a guess the least evidence.
		few := []string{`\N`, kind[1+random.IntN(len(kind)-1)], kind[1+random.IntN(len(kind)-1)]}
		for row := range rows {
			rows[row] = append(rows[row], few[random.IntN(len(few))])
		}
	}
	for _, row := range rows {
		data += strings.Join(row, "\t") + "\n"
	}
	return strings.Join(declarations, ", "), data
}

func TestCopyReturnsAnyTableUnchanged(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(7, 8))
	ways := []struct{ name, options string }{
		{"x.csv", ""}, {"x.tsv", ""}, {"x.jsonl", ""}, {"x.parquet", ""}, {"x.txt", ""}, {"x.csv", "delimiter=|"},
		{"x", "format=text"}, {"x", "format=csv"}, {"x", "format=csv header=true"}, {"x", "format=csv delimiter=;"},
		{"x.csv", "delimiter=; decimal_separator=,"}, {"x.csv", "null=-"},
	}
	for range *tables {
		columns, data := randomTable(random)
		original, err := stream(t, data, columns)
		want := show(original, err)
		require.NotContains(t, want, "ERROR")
		for _, way := range ways {
			pairs := strings.Fields(way.options)
			require.NoError(t, copyTo(original, way.name, pairs...))
			got := show(OpenCopy(t.Context(), env, way.name, original.Fields(), options(pairs...)))
			require.Equal(t, want, got, "%v of (%s) %q", way, columns, data)
		}
	}
}
