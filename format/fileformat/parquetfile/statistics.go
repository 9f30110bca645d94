package parquetfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Readers skip rows by the minima and maxima in a file, so a misleading one loses rows. Parquet defines no order for
// intervals, and engines disagree on NaN's. parquet-go can be told to skip them, but then indexes its pages by zeros.
// So the writer notes the column chunks that must have none, and takes them out of the footer.

// longestBounded is the longest text for which a chunk keeps them. They are held until the end, and are whole values.
const longestBounded = 4 << 10

// chunkPlace names a column chunk.
type chunkPlace struct{ group, column int }

// hasOrder reports whether a column's least and greatest values say what other readers take them to.
func hasOrder(v *vector.Vector) bool {
	if v.Type.Array {
		v = v.Elems
	}
	return v.Type.Kind != types.IntervalKind && (!v.Type.IsFloat() || !slices.ContainsFunc(v.Floats(), math.IsNaN))
}

// longestValue returns the width of the widest row.
func longestValue(v *vector.Vector) (longest int64) {
	if !v.Type.HoldsBytes() && !v.Type.Array {
		return 0
	}
	for row := range v.Len() {
		longest = max(longest, v.Width(row, row+1))
	}
	return longest
}

// endCatcher passes bytes on, until it is told to hold back the end of the file.
type endCatcher struct {
	out io.Writer
	end *bytes.Buffer
}

func (c *endCatcher) Write(p []byte) (int, error) {
	if c.end != nil {
		return c.end.Write(p)
	}
	return c.out.Write(p)
}

// finish has parquet-go write the end of the file, and passes that on with a footer that lacks the bounds of the unordered chunks.
func (w *Writer) finish() error {
	w.out.end = &bytes.Buffer{}
	if err := w.file.Close(); err != nil {
		return err
	}
	metadata := w.file.File().Metadata()
	for _, place := range w.unbounded {
		chunk := &metadata.RowGroups[place.group].Columns[place.column]
		chunk.MetaData.Statistics = format.Statistics{NullCount: chunk.MetaData.Statistics.NullCount}
		chunk.ColumnIndexOffset, chunk.ColumnIndexLength = 0, 0
	}
	end := w.out.end.Bytes()
	footerSize := int(binary.LittleEndian.Uint32(end[len(end)-trailerSize:]))
	end, err := appendFooter(end[:len(end)-trailerSize-footerSize], metadata)
	if err == nil {
		_, err = w.out.out.Write(end)
	}
	return err
}

func appendFooter(file []byte, metadata *format.FileMetaData) ([]byte, error) {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), metadata)
	return appendTrailer(append(file, footer...), len(footer)), err
}

// trailerSize is that of the footer's length and the magic, which end a file.
const trailerSize = 8

func appendTrailer(file []byte, footerSize int) []byte {
	return append(binary.LittleEndian.AppendUint32(file, uint32(footerSize)), Magic...)
}
