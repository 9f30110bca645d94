package textfile

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func openText(data []byte, options Options) (*Relation, error) {
	source, err := fileio.Spool(context.Background(), "data", bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return Open(context.Background(), "data", []*fileio.Source{source}, options)
}

// drain gives visit each batch that one cursor reads.
func drain(cursor rowsource.Cursor, visit func(morsel int, batch *vector.Batch)) error {
	for {
		morsel, ok, err := cursor.Claim()
		for ok && err == nil {
			var batch *vector.Batch
			batch, err = cursor.Next()
			if batch == nil {
				break
			}
			visit(morsel, batch)
		}
		if !ok || err != nil {
			return err
		}
	}
}

// readAll returns the fields and the printed rows, read by several workers and put in the order of their morsels.
func readAll(data []byte, options Options) (fields []types.Field, rows [][]string, err error) {
	options.Threads = 3
	r, err := openText(data, options)
	if err != nil {
		return nil, nil, err
	}
	pass, err := r.Open(context.Background(), rowsource.ScanRequest{Fields: everyPlace(len(r.fields)), BatchRows: 5})
	if err != nil {
		return nil, nil, err
	}
	var mu sync.Mutex
	var group sync.WaitGroup
	morsels := make([][][]string, len(data)+1)
	for range options.Threads {
		group.Go(func() {
			failure := drain(pass.NewCursor(), func(morsel int, batch *vector.Batch) {
				morsels[morsel] = append(morsels[morsel], printed(batch)...)
			})
			if mu.Lock(); failure != nil {
				err = failure
			}
			mu.Unlock()
		})
	}
	group.Wait()
	for _, morsel := range morsels {
		rows = append(rows, morsel...)
	}
	if err != nil {
		return nil, nil, err
	}
	return r.fields, rows, pass.Close()
}

func printed(batch *vector.Batch) [][]string {
	rows := make([][]string, batch.Len)
	for row := range rows {
		for _, column := range batch.Cols {
			text := "∅"
			if !column.IsNull(row) {
				text = string(textio.Append(nil, column, row, time.UTC))
			}
			rows[row] = append(rows[row], text)
		}
	}
	return rows
}

// checkReader holds for any input: no internal error, the same result wherever chunks
// are cut, and inferred types that fit every value.
func checkReader(t *testing.T, data []byte, options Options, chunkSize uint8) {
	defer func() {
		if t.Failed() {
			t.Logf("input: %q", data)
		}
	}()
	fields, rows, err := readAll(data, options)
	if err != nil {
		require.NotEqual(t, sqlerr.InternalError, sqlerr.From(err).Code, "%v %s", err, sqlerr.From(err).Detail)
		declared := options.Columns != nil || bytes.Contains(data, []byte("#types")) // a Zeek log declares its own
		if !declared && !errors.Is(err, cell.ErrAmbiguous) {
			require.NotRegexp(t, `line \d+, column "[^\n]*"\)$`, sqlerr.From(err).Message)
		}
	}
	options.chunkSize = 2 + int(chunkSize)
	cutFields, cutRows, cutErr := readAll(data, options)
	require.Equal(t, err == nil, cutErr == nil, "whole: %v; in chunks: %v", err, cutErr)
	require.Equal(t, fields, cutFields)
	require.Equal(t, rows, cutRows)
}

// checkNoCrash is for the options under which a damaged file's result may depend on where chunks are cut.
func checkNoCrash(t *testing.T, data []byte, options Options) {
	r, err := openText(data, options)
	for field := 0; err == nil && field < len(r.fields); field++ {
		err = r.Doubt(t.Context(), field)
	}
	_, _, scanErr := readAll(data, options)
	require.NotContains(t, fmt.Sprint(err, scanErr), sqlerr.InternalError, "%q", data)
}

var textColumns = []types.Field{{Name: "a", Type: types.Text}, {Name: "b", Type: types.Text}}

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,\"x\r\n\"\"y\"\r\n2.5,5\" pipe\n", "Title\n\nd;p\n31.01.2024 10:00;1.234,5\n;\n", "a\tb\r\"x\\\"\"\t\xe9\r",
		"t,n\n2024-01-02T03:04:05+01:00,(1.5)\n3/14/24 1:00 PM,1e5\n", "#\"\na,b\n \"x\" ,NA\n00,1\nTotal,\n", "\xff\xfea\x00\n\x00",
		"a,b\n1,2\na,b\n\x1a", "k,n\na,1\nb,1\nc,1\n,3\n", "# c\n a  b\n $1  -\n", "#separator \\x09\n#fields\tts\n#types\ttime\n1.5\n",
	} {
		f.Add([]byte(seed), uint8(3))
	}
	f.Fuzz(func(t *testing.T, data []byte, chunkSize uint8) {
		checkReader(t, data, Options{}, chunkSize)
		checkNoCrash(t, data, Options{IgnoreErrors: true, SkipTotals: Yes, SkipUnits: Yes})
		checkReader(t, data, Options{Comment: '#', Escape: '\\', PadRows: true}, chunkSize)
		checkReader(t, data, Options{Strictness: Exact, Columns: textColumns, PadRows: true}, chunkSize)
	})
}

func FuzzCopyText(f *testing.F) {
	f.Add([]byte("a\\tb\t\\N\n\\x41\\\n\\101\t\\\\\r\n\\.\n"), uint8(3))
	f.Add([]byte("\r\\.\n"), uint8(1))
	f.Fuzz(func(t *testing.T, data []byte, chunkSize uint8) {
		checkReader(t, data, Options{Format: CopyText, Strictness: Exact, Columns: textColumns, PadRows: true}, chunkSize)
	})
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":1,"b":"x\u00e9"}` + "\n" + `{"c":[1,{"d":"}"}],"a":-2.5e3}`, `[ {"a":"2024-01-02"},` + "\n" + `{"a":null,"b":true} ]`, "{\n\"a\":NaN}{}",
	} {
		f.Add([]byte(seed), uint8(3))
	}
	f.Fuzz(func(t *testing.T, data []byte, chunkSize uint8) {
		checkReader(t, data, Options{Format: JSON}, chunkSize)
		checkNoCrash(t, data, Options{Format: JSON, IgnoreErrors: true})
		checkNoCrash(t, data, Options{Format: JSON, Records: "c"})
	})
}

func FuzzLines(f *testing.F) {
	f.Add([]byte("a\r\n\nb\xff\x00\rc"), uint8(1))
	f.Fuzz(func(t *testing.T, data []byte, chunkSize uint8) {
		checkReader(t, data, Options{Format: Lines}, chunkSize)
	})
}

var soups = flag.Int("soups", 500, "how many random files TestTokenSoup reads")

// Random files of meaningful pieces reach the readers' corners sooner than random bytes do.
func TestTokenSoup(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	cells := []string{
		"", "1", "-0", "007", "1,234", "1.234", "1,5", "2.50", "1e3", "(1.5)", "NaN", "NA", "true", "x", " ", "Total", "é", "\xe9", "9223372036854775808",
		"0.1234567", "2024-01-02", "13/01/24", "1.2.2024", "2024-01-02T03:04Z", "9:05", `"`, `""`, `"a\"b"`, "\"1\n2\"", `\`, `\N`, "#", "\r",
		"$5", "-€1,5", "-", "5 kg", "# a", "a  b", "1e-9", "Wed Mar 5 1:00:00 2025", "\x00",
	}
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	for range *soups {
		delimiter, newline := pick(",", ";", "\t"), pick("\n", "\r\n", "\r")
		few := []string{pick(cells...), pick(cells...), pick(cells...)}
		delimited, objects := pick("", "a"+delimiter+"b"+newline), ""
		for range random.IntN(6) {
			delimited += pick(few...) + pick(delimiter, delimiter, delimiter, "") + pick(few...) + newline
			objects += `{"` + pick("a", "b") + `":` + pick(pick(few...), `"`+pick(few...)+`"`, "[{}]", "null") + "}" + pick(newline, newline, ",", "")
		}
		size := uint8(random.IntN(12))
		checkReader(t, []byte(delimited), Options{}, size)
		checkReader(t, []byte(delimited), Options{Strictness: Faithful, Columns: textColumns, Comment: '#', PadRows: true}, size)
		checkReader(t, []byte(delimited), Options{Format: CopyText, Strictness: Exact, Columns: textColumns, PadRows: true}, size)
		checkReader(t, []byte(objects), Options{Format: JSON}, size)
		checkNoCrash(t, []byte(delimited), Options{IgnoreErrors: true, SkipTotals: Yes, SkipUnits: Yes})
		checkNoCrash(t, []byte(objects), Options{Format: JSON, IgnoreErrors: true})
		checkReader(t, []byte("["+objects+"]"), Options{Format: JSON}, size)
	}
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"x", "é", ",", `"`, "\n", "\r\n", `\`, "{", "}", "a longer piece"}
	for range 200 {
		want := make([][]string, 1+random.IntN(20))
		var asCSV, asLines bytes.Buffer
		for i := range want {
			want[i] = []string{"k", "k"}
			for range random.IntN(8) {
				want[i][random.IntN(2)] += pieces[random.IntN(len(pieces))]
			}
			require.NoError(t, json.NewEncoder(&asLines).Encode(map[string]string{"a": want[i][0], "b": want[i][1]}))
		}
		require.NoError(t, csv.NewWriter(&asCSV).WriteAll(want))
		asArray := "[" + strings.ReplaceAll(strings.TrimSpace(asLines.String()), "\n", ",") + "]"
		for data, options := range map[*[]byte]Options{
			new(asCSV.Bytes()):   {Header: No, Delimiter: ','},
			new(asCSV.Bytes()):   {Strictness: Exact, Columns: textColumns},
			new(asLines.Bytes()): {Format: JSON},
			new([]byte(asArray)): {Format: JSON},
		} {
			options.chunkSize = 2 + random.IntN(60)
			_, got, err := readAll(*data, options)
			require.NoError(t, err, "%q", *data)
			require.Equal(t, want, got, "%q", *data)
		}
	}
}

// The shortcuts for numbers, dates and times must agree with the general parser.
func TestShortcutsAgreeWithTextio(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	integer := func() string { return fmt.Sprint(random.Int64() >> random.IntN(64) * int64(1-2*random.IntN(2))) }
	fraction := func() string { return fmt.Sprintf("%d.%d", random.IntN(2e6)-1e6, random.Int64N(1e12)>>random.IntN(40)) }
	instant := func() string {
		return time.Unix(random.Int64N(3e11)-6e10, random.Int64N(1e9)).In(time.FixedZone("", 1800*random.IntN(20)-18000)).Format(time.RFC3339Nano)
	}
	for columnType, generate := range map[types.Type]func() string{
		types.Int8: integer, types.Float8: fraction, types.Numeric: fraction, {Kind: types.NumericKind, Precision: 18, Scale: 11}: fraction,
		types.Date: instant, types.Timestamp: instant, types.TimestampTZ: instant,
	} {
		var data []byte
		var want [][]string
		for range 3000 {
			text := generate()
			value, err := textio.Parse(text, columnType, time.UTC)
			require.NoError(t, err)
			value.Type = columnType
			data, want = fmt.Appendln(data, text), append(want, []string{textio.Format(value, time.UTC)})
		}
		_, got, err := readAll(data, Options{Columns: []types.Field{{Name: "v", Type: columnType}}, chunkSize: 200})
		require.NoError(t, err)
		assert.Equal(t, want, got, columnType)
	}
}

func BenchmarkRead(b *testing.B) {
	for name, c := range map[string]struct {
		format Format
		row    string
	}{
		"integers":   {CSV, "S%04d,%d,%d,%d\n"},
		"timestamps": {CSV, "\"S%04d\",2024-03-04 10:15:00.%06d,%d.25,%d\n"},
		"json":       {JSON, `{"sym":"S%04d","ts":%d,"price":%d,"vol":%d}` + "\n"},
	} {
		var data []byte
		for i := range 500_000 {
			data = fmt.Appendf(data, c.row, i/2000, i, 1_000_000+i%977, 1+i*7919%100)
		}
		source, err := fileio.Spool(b.Context(), "data", bytes.NewReader(data))
		require.NoError(b, err)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				r, err := Open(b.Context(), "data", []*fileio.Source{source}, Options{Format: c.format, Threads: 1})
				require.NoError(b, err)
				pass, err := r.Open(b.Context(), rowsource.ScanRequest{Fields: everyPlace(len(r.fields))})
				require.NoError(b, err)
				require.NoError(b, drain(pass.NewCursor(), func(int, *vector.Batch) {}))
				require.NoError(b, pass.Close())
			}
		})
	}
}
