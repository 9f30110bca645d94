package parquetfile

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

const (
	// A row group ends at either limit.
	groupRows  = 30 * vector.DefaultBatchRows
	groupBytes = 64 << 20

	// The most digits of a decimal that Parquet stores as INT32, and as INT64.
	// parquet-go logs a warning if a decimal's type is wider than it need be.
	int32Digits, int64Digits = 9, 18
)

// Codec returns the compression of a name, or nil.
func Codec(name string) compress.Codec {
	return map[string]compress.Codec{
		"none": &parquet.Uncompressed, "snappy": &parquet.Snappy, "gzip": &parquet.Gzip, "zstd": &parquet.Zstd,
	}[name]
}

// Writer writes rows as a Parquet file. It gathers a row group before it writes any of it.
type Writer struct {
	out     *endCatcher
	fields  []types.Field
	codec   compress.Codec
	pending *vector.Batch
	file    *parquet.GenericWriter[any] // made with the first row group, which settles the scales of plain numerics
	values  []parquet.Value
	bytes   []byte // behind the values that no vector holds as they are written

	budget       *memory.Budget
	held         *memory.Account
	pendingBytes int64
	boundsBytes  int64 // of the minima and maxima that parquet-go keeps for the footer
	groups       int
	unbounded    []chunkPlace // the chunks that must have none
	longTexts    []bool       // for each column, whether parquet-go was told to keep none
}

// NewWriter returns a writer. The fields' names must differ.
func NewWriter(out io.Writer, fields []types.Field, codec compress.Codec, budget *memory.Budget) *Writer {
	w := &Writer{out: &endCatcher{out: out}, fields: slices.Clone(fields), codec: codec, pending: &vector.Batch{}}
	w.budget, w.held = budget, budget.Account("writing a Parquet file")
	for _, field := range fields {
		w.pending.Cols = append(w.pending.Cols, vector.New(field.Type))
	}
	return w
}

// Write adds the rows of a batch.
func (w *Writer) Write(batch *vector.Batch) error {
	// The rows of a group are held as vectors, and again in the pages that parquet-go gathers and the buffers that it makes them in.
	const copies, shareOfLimit = 3, 4
	mostBytes := min(groupBytes, w.budget.Limit()/shareOfLimit/copies)
	for from := 0; from < batch.Len; {
		if w.pending.Len == groupRows || w.pendingBytes >= mostBytes && w.pending.Len > 0 {
			if err := w.flush(true); err != nil {
				return err
			}
		}
		to, size := nextStretch(batch.Cols, from, min(batch.Len, from+groupRows-w.pending.Len))
		w.pendingBytes += size
		if err := w.held.Hold(copies*w.pendingBytes + w.boundsBytes); err != nil {
			return err
		}
		if err := w.pending.AppendRange(batch, from, to); err != nil {
			return err
		}
		from = to
	}
	return nil
}

// nextStretch returns the end of as many rows from from on, short of limit, as make a page of a usual size, and their bytes.
func nextStretch(columns []*vector.Vector, from, limit int) (to int, size int64) {
	const laneBytes, pageBytes = 8, 1 << 20
	for to = min(limit, from+vector.DefaultBatchRows); ; to = from + (to-from)/2 {
		size = 0
		for _, column := range columns {
			size += laneBytes*int64(to-from) + column.Width(from, to)
		}
		if size <= pageBytes || to == from+1 {
			return to, size
		}
	}
}

// Close writes the last rows and the footer. It does not close the underlying writer.
func (w *Writer) Close() error {
	if err := w.flush(false); err != nil {
		return err
	}
	return w.finish()
}

// Release gives up the writer's share of the budget.
func (w *Writer) Release() { w.held.Release() }

func (w *Writer) flush(more bool) error {
	if w.file == nil {
		w.start(more)
	}
	if w.pending.Len == 0 {
		return nil
	}
	for i, column := range w.pending.Cols {
		if w.longTexts[i] || !hasOrder(column) {
			w.unbounded = append(w.unbounded, chunkPlace{w.groups, i})
		}
		if !w.longTexts[i] {
			w.boundsBytes += 2 * longestValue(column)
		}
		if err := w.writeColumn(i); err != nil {
			return err
		}
	}
	w.pending.Reset()
	w.pendingBytes = 0
	w.groups++
	return w.file.Flush()
}

func (w *Writer) writeColumn(column int) error {
	for from := 0; from < w.pending.Len; {
		to, _ := nextStretch(w.pending.Cols[column:column+1], from, w.pending.Len)
		if err := w.encodeRows(column, from, to); err != nil {
			return err
		}
		if _, err := w.file.ColumnWriters()[column].WriteRowValues(w.values); err != nil {
			return err
		}
		from = to
	}
	return nil
}

// orderedGroup keeps its fields in the given order, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (w *Writer) start(more bool) {
	root := orderedGroup{Group: parquet.Group{}}
	for i := range w.fields {
		field, sample := &w.fields[i], w.pending.Cols[i]
		if field.Type.Array {
			sample = sample.Elems
		}
		if field.Type.Kind == types.NumericKind && field.Type.Precision == 0 {
			field.Type.Precision, field.Type.Scale = types.MaxPrecision, max(field.Type.Scale, scaleFor(sample, more))
		}
		node := parquet.Optional(leafNode(field.Type))
		if field.Type.Array {
			node = parquet.Optional(parquet.List(node))
		}
		root.Group[field.Name] = node
		root.fields = append(root.fields, parquet.Group{field.Name: node}.Fields()...)
	}
	schema := parquet.NewSchema("schema", root)
	options := append(noteSQLTypes(w.fields), schema, parquet.Compression(w.codec),
		parquet.DataPageVersion(1), parquet.DictionaryMaxBytes(1<<20), parquet.DataPageStatistics(false))
	for i, path := range schema.Columns() {
		w.longTexts = append(w.longTexts, longestValue(w.pending.Cols[i]) > longestBounded)
		if w.longTexts[i] {
			options = append(options, parquet.SkipPageBounds(path...))
		}
	}
	w.file = parquet.NewGenericWriter[any](w.out, options...)
}

// scaleFor leaves room for longer quotients where the first row group has quotients and is not the last.
func scaleFor(sample *vector.Vector, more bool) int8 {
	const shortQuotient, longQuotient = 12, 24
	seen := int8(min(decimal.GreatestScale(sample), decimal.MaxDigits))
	if more && seen >= shortQuotient {
		return max(seen, longQuotient)
	}
	return seen
}

func leafNode(t types.Type) parquet.Node {
	switch t.Describe().Parquet {
	case types.ParquetBoolean:
		return parquet.Leaf(parquet.BooleanType)
	case types.ParquetInt16:
		return parquet.Int(16)
	case types.ParquetInt32:
		return parquet.Int(32)
	case types.ParquetInt64:
		return parquet.Int(64)
	case types.ParquetFloat:
		return parquet.Leaf(parquet.FloatType)
	case types.ParquetDouble:
		return parquet.Leaf(parquet.DoubleType)
	case types.ParquetDecimal:
		if t.Precision <= int32Digits {
			return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.Int32Type)
		}
		if t.Precision <= int64Digits {
			return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.Int64Type)
		}
		return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.FixedLenByteArrayType(16))
	case types.ParquetDate:
		return parquet.Date()
	case types.ParquetTime:
		return parquet.TimeAdjusted(parquet.Microsecond, false)
	case types.ParquetTimestamp, types.ParquetInstant:
		return parquet.TimestampAdjusted(parquet.Microsecond, t.Describe().Parquet == types.ParquetInstant)
	case types.ParquetInterval:
		return parquet.IntervalNode()
	case types.ParquetJSON:
		return parquet.Encoded(parquet.JSON(), &parquet.Plain)
	case types.ParquetString:
		return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	case types.ParquetBinary:
		return parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), &parquet.Plain)
	case types.ParquetUUID:
		return parquet.UUID()
	}
	panic(t.Missing("Parquet"))
}

// encodeRows makes the values of some rows of a column, with their levels.
func (w *Writer) encodeRows(column, from, to int) error {
	const emptyList, element = 1, 3 // definition levels in an array
	v := w.pending.Cols[column]
	w.values, w.bytes = w.values[:0], w.bytes[:0]
	for row := from; row < to; row++ {
		if !v.Type.Array || v.IsNull(row) {
			if err := w.add(column, v, row, 0, 1); err != nil {
				return err
			}
			continue
		}
		first, end := vector.SpanBounds(v.Data[row])
		if first == end {
			w.values = append(w.values, parquet.NullValue().Level(0, emptyList, column))
		}
		for i := first; i < end; i++ {
			if err := w.add(column, v.Elems, i, min(i-first, 1), element); err != nil {
				return err
			}
		}
	}
	return nil
}

// add appends a value at a definition level, or a NULL at the level before.
func (w *Writer) add(column int, v *vector.Vector, row, repetition, definition int) error {
	if v.IsNull(row) {
		w.values = append(w.values, parquet.NullValue().Level(repetition, definition-1, column))
		return nil
	}
	value, err := w.encode(&w.fields[column], v, row)
	w.values = append(w.values, value.Level(repetition, definition, column))
	return err
}

func (w *Writer) encode(field *types.Field, v *vector.Vector, row int) (parquet.Value, error) {
	switch lane := v.Data[row]; field.Type.Describe().Parquet {
	case types.ParquetBoolean:
		return parquet.BooleanValue(lane != 0), nil
	case types.ParquetInt16, types.ParquetInt32:
		return parquet.Int32Value(int32(lane)), nil
	case types.ParquetDate: // infinity becomes an extreme, as in DuckDB
		return parquet.Int32Value(int32(min(max(lane, -math.MaxInt32), math.MaxInt32))), nil
	case types.ParquetInt64, types.ParquetTime:
		return parquet.Int64Value(lane), nil
	case types.ParquetTimestamp, types.ParquetInstant:
		return parquet.Int64Value(max(lane, -math.MaxInt64)), nil
	case types.ParquetFloat:
		return parquet.FloatValue(float32(v.Floats()[row])), nil
	case types.ParquetDouble:
		return parquet.DoubleValue(v.Floats()[row]), nil
	case types.ParquetDecimal:
		return w.encodeNumeric(field, decimal.At(v, row))
	case types.ParquetInterval:
		return w.encodeInterval(field, v.High[row], lane)
	case types.ParquetUUID:
		return parquet.FixedLenByteArrayValue(v.Text(row)), nil
	case types.ParquetString:
		if !v.Type.HoldsText() {
			from := len(w.bytes)
			w.bytes = textio.Append(w.bytes, v, row, nil)
			return parquet.ByteArrayValue(w.bytes[from:]), nil
		}
	}
	return parquet.ByteArrayValue(v.Text(row)), nil
}

func (w *Writer) encodeNumeric(field *types.Field, d decimal.Decimal) (parquet.Value, error) {
	if d.Scale != int(field.Type.Scale) {
		var err error
		d, err = decimal.Add(d.Trim(0), decimal.Decimal{Scale: int(field.Type.Scale)}) // a sum has the greater scale
		if err != nil || d.Scale != int(field.Type.Scale) {
			return parquet.Value{}, sqlerr.New(sqlerr.NumericValueOutOfRange,
				"a value of column %q does not fit %s, its type in the Parquet file", field.Name, field.Type.Elem()).
				WithDetail("Parquet needs one scale for a column, which was taken from the first rows.").
				WithHint("Cast the column to numeric(p, s) or to double precision.")
		}
	}
	if field.Type.Precision <= int32Digits {
		return parquet.Int32Value(int32(d.Coef.Lo)), nil
	}
	if field.Type.Precision <= int64Digits {
		return parquet.Int64Value(int64(d.Coef.Lo)), nil
	}
	w.bytes = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(w.bytes, uint64(d.Coef.Hi)), d.Coef.Lo)
	return parquet.FixedLenByteArrayValue(w.bytes[len(w.bytes)-16:]), nil
}

func (w *Writer) encodeInterval(field *types.Field, high, micros int64) (parquet.Value, error) {
	months, days := vector.UnpackMonthsDays(high)
	if months < 0 || days < 0 || micros < 0 || micros%1000 != 0 || micros/1000 > math.MaxUint32 {
		return parquet.Value{}, sqlerr.New(sqlerr.IntervalFieldOverflow, "an interval in column %q does not fit Parquet's INTERVAL", field.Name).
			WithDetail("That type holds no negative part, no fraction of a millisecond, and at most 1193 hours.").
			WithHint("Cast the column to text, or write extract(epoch FROM it).")
	}
	for _, part := range [...]uint32{uint32(months), uint32(days), uint32(micros / 1000)} {
		w.bytes = binary.LittleEndian.AppendUint32(w.bytes, part)
	}
	return parquet.FixedLenByteArrayValue(w.bytes[len(w.bytes)-12:]), nil
}
