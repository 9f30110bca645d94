package parquetfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/minidb/minidb/internal/sqlerr"
)

// maxNesting bounds the depth of a schema and of the footer's structures, which are read by recursion.
const maxNesting = 64

var (
	errFooter     = errors.New("its footer is damaged")
	errPageHeader = errors.New("a page header is damaged")
)

// openChecked walks the footer's Thrift encoding before parquet-go decodes it. That library trusts
// declared lengths and depths, and neither a huge allocation nor a stack overflow can be recovered from.
//
// It also demands a value for each key of the metadata, which the format does not. So it is given the footer
// with empty ones put in, as a file without pages: those are read through PagesFrom.
func openChecked(stored *io.SectionReader) (*parquet.File, error) {
	var trailer [trailerSize]byte
	_, err := stored.ReadAt(trailer[:], max(0, stored.Size()-trailerSize))
	if string(trailer[4:]) == "PARE" {
		return nil, sqlerr.Unsupported("an encrypted Parquet file")
	}
	if err != nil || string(trailer[4:]) != Magic {
		return nil, errors.New("it does not end as a Parquet file does, so it may be cut short or of another format")
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	if length > stored.Size()-trailerSize {
		return nil, errFooter
	}
	footer := make([]byte, length)
	if _, err := stored.ReadAt(footer, stored.Size()-trailerSize-length); err != nil {
		return nil, err
	}
	w := thriftWalker{rest: footer}
	if !w.value(thriftStruct, 0) {
		return nil, errFooter
	}
	const emptyValue = "\x18\x00" // the next field is binary, and of length zero
	file, copied := []byte(Magic), 0
	for _, left := range w.loneKeys {
		end := len(footer) - left
		file, copied = append(append(file, footer[copied:end]...), emptyValue...), end
	}
	file = append(file, footer[copied:]...)
	file = appendTrailer(file, len(file)-len(Magic))
	return openFile(bytes.NewReader(file), int64(len(file)))
}

func openFile(file io.ReaderAt, size int64) (*parquet.File, error) {
	return parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
}

func firstPageOffset(chunk *format.ColumnMetaData) int64 {
	return cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
}

// pageSummary sums up the pages of a column chunk.
type pageSummary struct {
	// held is about the most memory that reading them takes: the first, which may be a dictionary, and the largest other.
	held     int64
	plain    int64 // their bytes without compression
	hasEmpty bool  // some page has levels but no values
}

// checkPages walks the page headers of a column chunk likewise, and checks their sizes against the footer's.
func checkPages(stored *io.SectionReader, chunk *format.ColumnMetaData) (summary pageSummary, _ error) {
	start := firstPageOffset(chunk)
	end := start + chunk.TotalCompressedSize
	if start < 0 || end < start || end > stored.Size() {
		return summary, errFooter
	}
	var first, largest int64
	for at := start; at < end; {
		page, headerSize, err := readPageHeader(io.NewSectionReader(stored, at, end-at))
		if err != nil {
			return summary, err
		}
		if min(page.compressed, page.uncompressed, page.values) < 0 || at+headerSize+page.compressed > end ||
			page.uncompressed > chunk.TotalUncompressedSize || page.values > max(chunk.NumValues, page.uncompressed) {
			return summary, errPageHeader
		}
		// A page is held as it is stored, without compression, and as vectors.
		const laneBytes = 8
		held := page.compressed + 2*page.uncompressed + laneBytes*page.values
		if at == start {
			first = held
		} else {
			largest = max(largest, held)
		}
		summary.plain += page.uncompressed
		summary.hasEmpty = summary.hasEmpty || page.compressed == page.levels
		at += headerSize + page.compressed
	}
	summary.held = first + largest
	return summary, nil
}

func readPageHeader(pages *io.SectionReader) (_ pageSizes, headerSize int64, _ error) {
	const usualHeader, longestHeader = 256, 16 << 20
	for size := int64(usualHeader); size <= longestHeader; size *= 16 {
		buffer := make([]byte, min(size, pages.Size()))
		if _, err := pages.ReadAt(buffer, 0); err != nil {
			return pageSizes{}, 0, err
		}
		w := thriftWalker{rest: buffer}
		if w.value(thriftStruct, 0) {
			return w.page, int64(len(buffer) - len(w.rest)), nil
		}
	}
	return pageSizes{}, 0, errPageHeader
}

// The types of Thrift's compact protocol.
const (
	thriftTrue = 1 + iota
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
)

type thriftWalker struct {
	rest []byte
	// page has meaning if the structure was a page header.
	page pageSizes
	// loneKeys has, for each structure that holds only a first field of bytes, as a key without a value does, how many bytes follow that field.
	loneKeys []int
}

type pageSizes struct{ uncompressed, compressed, values, levels int64 }

// note keeps the integer that comes next if a page header has a size there.
func (w *thriftWalker) note(depth int, field int64) {
	switch value, _ := binary.Varint(w.rest); {
	case depth == 1 && field == 2:
		w.page.uncompressed = value
	case depth == 1 && field == 3:
		w.page.compressed = value
	case depth == 2 && field == 1:
		w.page.values = value
	case depth == 2 && (field == 5 || field == 6):
		w.page.levels += value
	}
}

func (w *thriftWalker) skip(n uint64) bool {
	if n > uint64(len(w.rest)) {
		return false
	}
	w.rest = w.rest[n:]
	return true
}

func (w *thriftWalker) varint() (uint64, bool) {
	value, size := binary.Uvarint(w.rest)
	return value, size > 0 && w.skip(uint64(size))
}

// header reads a byte that holds a small number and a type.
func (w *thriftWalker) header() (number uint64, kind byte, ok bool) {
	if len(w.rest) == 0 {
		return 0, 0, false
	}
	b := w.rest[0]
	return uint64(b >> 4), b & 15, w.skip(1)
}

func (w *thriftWalker) value(kind byte, depth int) bool {
	switch kind {
	case thriftTrue, thriftFalse, thriftByte:
		return w.skip(1)
	case thriftI16, thriftI32, thriftI64:
		_, ok := w.varint()
		return ok
	case thriftDouble:
		return w.skip(8)
	case thriftBinary:
		length, ok := w.varint()
		return ok && w.skip(length)
	case thriftList, thriftSet:
		return depth < maxNesting && w.list(depth+1)
	case thriftStruct:
		return depth < maxNesting && w.fields(depth+1)
	}
	return false // Parquet uses no thriftMap
}

func (w *thriftWalker) list(depth int) bool {
	length, kind, ok := w.header()
	if length == 15 {
		length, ok = w.varint()
	}
	for ; ok && length > 0; length-- {
		ok = w.value(kind, depth)
	}
	return ok
}

func (w *thriftWalker) fields(depth int) bool {
	isLoneKey := false
	for field := int64(0); ; {
		delta, kind, ok := w.header()
		if ok && kind == 0 && isLoneKey {
			w.loneKeys = append(w.loneKeys, len(w.rest)+1)
		}
		if !ok || kind == 0 {
			return ok
		}
		// The lists of keys are at these depths in the file's metadata and in a chunk's.
		isLoneKey = field == 0 && delta == 1 && kind == thriftBinary && (depth == 3 || depth == 8)
		field += int64(delta)
		if delta == 0 {
			field, _ = binary.Varint(w.rest)
			_, ok = w.varint()
		}
		if kind == thriftI32 {
			w.note(depth, field)
		}
		// A boolean field has its value in its type.
		if !ok || kind > thriftFalse && !w.value(kind, depth) {
			return false
		}
	}
}
