package parquetfile

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/minidb/minidb/internal/value/vector"
)

// maxNesting bounds the depth of a schema and of the footer's structures, which are read by recursion.
const maxNesting = 64

var (
	errFooter     = errors.New("its footer is damaged")
	errPageHeader = errors.New("a page header is damaged")
)

// checkFooter walks the footer's Thrift encoding before parquet-go decodes it. That library trusts
// declared lengths and depths, and neither a huge allocation nor a stack overflow can be recovered from.
func checkFooter(stored *io.SectionReader) error {
	var trailer [8]byte
	if _, err := stored.ReadAt(trailer[:], max(0, stored.Size()-8)); err != nil || string(trailer[4:]) != Magic {
		return errors.New("it does not end as a Parquet file does, so it may be cut short, encrypted, or of another format")
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	if length > stored.Size()-8 {
		return errFooter
	}
	footer := make([]byte, length)
	if _, err := stored.ReadAt(footer, stored.Size()-8-length); err != nil {
		return err
	}
	if w := (thriftWalker{rest: footer}); !w.value(thriftStruct, 0) {
		return errFooter
	}
	return nil
}

// checkPages walks the page headers of a column chunk likewise, and checks their sizes against the footer's.
func checkPages(stored *io.SectionReader, chunk *format.ColumnMetaData) error {
	const usualHeader, longestHeader = 256, 16 << 20
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	end := at + chunk.TotalCompressedSize
	if at < 0 || end < at || end > stored.Size() {
		return errFooter
	}
	var buffer []byte
	for size := int64(usualHeader); at < end; {
		buffer = vector.Sized(buffer, int(min(size, end-at)))
		if _, err := stored.ReadAt(buffer, at); err != nil {
			return err
		}
		w := thriftWalker{rest: buffer}
		if !w.value(thriftStruct, 0) {
			if size *= 16; size > longestHeader {
				return errPageHeader
			}
			continue
		}
		at += int64(len(buffer)-len(w.rest)) + w.page.compressed
		if p := w.page; min(p.compressed, p.uncompressed, p.values) < 0 || at > end ||
			p.uncompressed > chunk.TotalUncompressedSize || p.values > max(chunk.NumValues, p.uncompressed) {
			return errPageHeader
		}
	}
	return nil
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
	page struct{ uncompressed, compressed, values int64 }
}

// note keeps the integer that comes next if a page header has a size there.
func (w *thriftWalker) note(depth int, field int64) {
	switch value, _ := binary.Varint(w.rest); {
	case depth == 1 && field == 2:
		w.page.uncompressed = value
	case depth == 1 && field == 3:
		w.page.compressed = value
	case depth == 2 && field == 1:
		w.page.values = value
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
	for field := int64(0); ; {
		delta, kind, ok := w.header()
		if !ok || kind == 0 {
			return ok
		}
		if field += int64(delta); delta == 0 {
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
