package render

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

const null = "NULL"

type result struct {
	fields []types.Field
	rows   [][]string
}

func (r result) batch(t testing.TB) *vector.Batch {
	batch := &vector.Batch{Len: len(r.rows)}
	for i, field := range r.fields {
		column := vector.New(field.Type)
		for _, row := range r.rows {
			if row[i] == null {
				column.AppendNulls(1)
			} else {
				require.NoError(t, textio.AppendParsed(column, row[i], time.UTC))
			}
		}
		batch.Cols = append(batch.Cols, column)
	}
	return batch
}

func (r result) print(t *testing.T, options Options) string {
	var out strings.Builder
	w := New(&out, r.fields, time.UTC, options)
	require.NoError(t, w.Write(r.batch(t)))
	require.NoError(t, w.Finish())
	return out.String()
}

func lines(each ...string) string { return strings.Join(each, "\n") + "\n" }

var awkward = result{
	fields: []types.Field{{Name: "n", Type: types.Int4}, {Name: "two\nlines", Type: types.Text}, {Name: "wide", Type: types.Text}, {Name: "ctl", Type: types.Text}},
	rows:   [][]string{{"1", "a\nbcd", "日本語", "x\ty\x1b\r"}, {null, null, "é", "p\n"}},
}

// The tables in these tests are what psql 18 prints.
func TestTable(t *testing.T) {
	assert.Equal(t, lines(
		" n |  two +|  wide  |       ctl       ",
		"   | lines |        |                 ",
		"---+-------+--------+-----------------",
		` 1 | a    +| 日本語 | x       y\x1B\r`,
		"   | bcd   |        | ",
		"   |       | é      | p              +",
		"   |       |        | ",
		"(2 rows)", ""), awkward.print(t, Options{}))
	numbers := result{fields: []types.Field{{Name: "column1", Type: types.Int4}}, rows: [][]string{{"1"}, {"2"}}}
	assert.Equal(t, lines("       1", "       2", ""), numbers.print(t, Options{TuplesOnly: true}))
	assert.Equal(t, lines("column1 | 1", "--------+--", "column1 | 2", ""), numbers.print(t, Options{TuplesOnly: true, Expand: ExpandAlways}))
	assert.Equal(t, lines("--", "(1 row)", ""), result{rows: [][]string{{}}}.print(t, Options{}))
}

func TestExpanded(t *testing.T) {
	r := result{fields: awkward.fields[:3], rows: [][]string{{"1", "a\nbcd", ""}, {"22", null, "long enough to pass"}}}
	want := lines(
		"-[ RECORD 1 ]--------------",
		"n     | 1",
		"two  +| a                  +",
		"lines | bcd",
		"wide  | ",
		"-[ RECORD 2 ]--------------",
		"n     | 22",
		"two  +| ",
		"lines |",
		"wide  | long enough to pass", "")
	assert.Equal(t, want, r.print(t, Options{Expand: ExpandAlways}))
	assert.Equal(t, want, r.print(t, Options{Expand: ExpandIfWide, Width: 30}))
	assert.Equal(t, r.print(t, Options{}), r.print(t, Options{Expand: ExpandIfWide, Width: 40}))
	assert.Equal(t, lines("(0 rows)", ""), result{fields: r.fields}.print(t, Options{Expand: ExpandAlways}))
}

func TestLongTableIsPrintedInBlocks(t *testing.T) {
	r := result{fields: []types.Field{{Name: "v", Type: types.Text}}, rows: [][]string{{strings.Repeat("x", gridBytes/8)}}}
	var out strings.Builder
	w, batch := New(&out, r.fields, time.UTC, Options{}), r.batch(t)
	for range 9 {
		require.NoError(t, w.Write(batch))
	}
	assert.Equal(t, 2+8, strings.Count(out.String(), "\n"))
	require.NoError(t, w.Finish())
	assert.True(t, strings.HasSuffix(out.String(), "\n "+r.rows[0][0]+"\n(9 rows)\n\n"))
}

func TestDelimited(t *testing.T) {
	r := result{
		fields: []types.Field{{Name: "a,b", Type: types.Text}, {Name: "n", Type: types.Int4}, {Name: "list", Type: types.Int4.ArrayOf()}},
		rows:   [][]string{{`say "hi"`, "-1", "{1,2}"}, {"=1\t", null, "{}"}, {`\.`, "2", null}},
	}
	assert.Equal(t, lines(`"a,b",n,list`, `"say ""hi""",-1,"{1,2}"`, "=1\t,,{}", `"\.",2,`), r.print(t, Options{Format: CSV}))
	assert.Equal(t, lines("\"say \"\"hi\"\"\"\t-1\t{1,2}", "\"'=1\t\"\tNA\t{}", "\"\\.\"\t2\tNA"),
		r.print(t, Options{Format: TSV, TuplesOnly: true, Null: "NA", GuardFormulas: true}))
}

func TestJSON(t *testing.T) {
	r := result{
		fields: []types.Field{
			{Name: "a", Type: types.Text}, {Name: "a", Type: types.Float8}, {Name: "b", Type: types.Bool.ArrayOf()},
			{Name: "d", Type: types.Date}, {Name: "j", Type: types.JSON},
		},
		rows: [][]string{{"\"\\\n\x1b\u009bé", "1.5", "{t,NULL}", "2024-01-02", "{\"k\":\n [1]}"}, {null, "NaN", "{}", null, null}},
	}
	first, second := `{"a":"\"\\\n\u001b\u009bé","a_2":1.5,"b":[true,null],"d":"2024-01-02","j":{"k":[1]}}`, `{"a":null,"a_2":"NaN","b":[],"d":null,"j":null}`
	assert.Equal(t, lines(first, second), r.print(t, Options{Format: JSONL}))
	assert.Equal(t, lines("[", first+",", second, "]"), r.print(t, Options{Format: JSON}))
	assert.True(t, json.Valid([]byte(r.print(t, Options{Format: JSON}))))
	assert.Equal(t, "[]\n", result{fields: r.fields}.print(t, Options{Format: JSON}))
}

func TestMarkdown(t *testing.T) {
	r := result{fields: []types.Field{{Name: "n", Type: types.Int4}, {Name: "text", Type: types.Text}}, rows: [][]string{{"1", "a|<b>\nc"}}}
	assert.Equal(t, lines("|   n | text         |", "|----:|--------------|", `|   1 | a\|\<b><br>c |`), r.print(t, Options{Format: Markdown}))
}

func TestGuardSeesCharactersCutByWrites(t *testing.T) {
	var out strings.Builder
	guarded := Guard(&out)
	for _, c := range []byte("é\u009b\x1b[2J\u202e\xff\t日\n") {
		_, err := guarded.Write([]byte{c})
		require.NoError(t, err)
	}
	assert.Equal(t, `é\u009B\x1B[2J\u202E\xFF`+"\t日\n", out.String())
}

func TestError(t *testing.T) {
	at := func(sql string) string {
		before, after, _ := strings.Cut(sql, "‸")
		return Error(sqlerr.New(sqlerr.SyntaxError, "bad \x1b").At(sqlerr.Pos(len(before)+1)).WithDetail("D.").WithHint("H."), before+after, false)
	}
	assert.Equal(t, lines(`ERROR:  bad \x1B (SQLSTATE 42601)`, "LINE 2:  '日本' x y", "                ^", "DETAIL:  D.", "HINT:  H."),
		at("SELECT\r\n\t'日本' ‸x y\r\nFROM t"))
	assert.Contains(t, at("SELECT 1 +‸"), lines("LINE 1: SELECT 1 +", "                  ^"))
	assert.Contains(t, at("select 1 as aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, 2 as bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb, ‸nope, 3 as cccccccccccccccccccccccccccc;"),
		lines("LINE 1: ...aaaaaaaa, 2 as bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb, nope, 3 as...", strings.Repeat(" ", 61)+"^"))
}

func BenchmarkFormats(b *testing.B) {
	r := result{fields: []types.Field{{Name: "sym", Type: types.Text}, {Name: "price", Type: types.Int8}}}
	for range vector.DefaultBatchRows {
		r.rows = append(r.rows, []string{"S0001", "1000123"})
	}
	batch := r.batch(b)
	for _, format := range Formats {
		b.Run(format, func(b *testing.B) {
			w := New(io.Discard, r.fields, time.UTC, Options{Format: Format(format)})
			for b.Loop() {
				require.NoError(b, w.Write(batch))
			}
		})
	}
}

func TestFormulasAreGuardedAsByCopy(t *testing.T) {
	var out strings.Builder
	rows := [][]string{{" =1+1"}, {"\n@x"}, {"＝1"}, {"a=1"}}
	require.NoError(t, Texts(&out, []string{"a"}, rows, Options{Format: CSV, TuplesOnly: true, GuardFormulas: true}))
	assert.Equal(t, "' =1+1\n\"'\n@x\"\n'＝1\na=1\n", out.String())
}
