package textfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	// defaultChunkSize is some twenty thousand narrow rows, and stays in a core's second-level cache.
	defaultChunkSize = 512 << 10
	// maxChunkSize bounds a record, and what an unclosed quote can make a reader hold.
	maxChunkSize = 128 << 20
)

// file is an input with what its first lines showed.
type file struct {
	source *fileio.Source
	// newline is the byte that lines are counted by: a line feed, or an old Mac's carriage return.
	newline byte
	// The first record comes after skipBytes of text, which hold skipLines.
	skipBytes, skipLines int

	dialect
	names        []string // of a delimited file's columns
	hasHeader    bool
	quotedHeader bool
	firstRecord  []cell.Class // of the data
	fieldAt      []int        // for each of those columns, its place among the relation's fields, or -1

	layout jsonLayout
}

// chunk is a stretch of whole records that ends with a line end.
type chunk struct {
	file *file
	// data holds the records up to end, then padding, then the unescaped cells of the current batch.
	data        []byte
	pos, end    int
	line        int // of data[0]
	first, last bool
	mustBeUTF8  bool
	spare       []byte
}

func (c *chunk) seal(end int) {
	var padding [cell.Padding]byte
	c.pos, c.end, c.data = 0, end, append(c.data[:end], padding[:]...)
}

func (c *chunk) dropUnescaped() { c.data = c.data[:c.end+cell.Padding] }

func (c *chunk) lineAt(offset int) int {
	return c.line + bytes.Count(c.data[:offset], []byte{c.file.newline})
}

// fail adds the file and the line of an offset to an error.
func (c *chunk) fail(offset int, err *sqlerr.Error) *sqlerr.Error {
	return locate(err, c.file.source.Name(), c.lineAt(offset), "")
}

// locate puts a place into an error's message, so that it shows wherever the message does.
func locate(err *sqlerr.Error, name string, line int, column string) *sqlerr.Error {
	located := *err
	located.Message = fmt.Sprintf("%s (file %q, line %d%s)", err.Message, name, line, column)
	return &located
}

// repair makes the chunk UTF-8, and tells what it held before.
func (c *chunk) repair(format Format) (charset, error) {
	if at := bytes.IndexByte(c.data[:c.end], 0); at >= 0 {
		if format != Lines {
			return charset{}, c.fail(at, errInvalidByte(0))
		}
		c.data = bytes.ReplaceAll(c.data[:c.end], []byte{0}, []byte("\uFFFD")) // a crash leaves zeros in a log
		c.seal(len(c.data))
	}
	found := examine(c.data[:c.end])
	if found.strayAt == 0 {
		return found, nil
	}
	if format != Lines && (c.mustBeUTF8 || found.unicodeAt != 0 || found.longRun) {
		return found, c.fail(found.strayAt-1, errInvalidByte(c.data[found.strayAt-1]))
	}
	c.data, c.spare = appendRepaired(c.spare[:0], c.data[:c.end]), c.data
	c.seal(len(c.data))
	return found, nil
}

// chunker cuts files into chunks. It is safe for concurrent use.
type chunker struct {
	ctx     context.Context
	options *Options
	// consumed is increased by the stored bytes that are read.
	consumed *atomic.Int64

	mu      sync.Mutex
	files   []*file // the current one and those after it
	stream  *fileio.Stream
	text    io.Reader
	known   bool   // the current file's encoding
	carry   []byte // what was read beyond the last chunk
	counted int64  // of its stored bytes, in consumed
	line    int
	started bool // the current file has given a chunk
	count   int
	err     error
}

// next fills c with the next chunk and returns its number, or false at the end.
func (k *chunker) next(c *chunk) (number int, ok bool, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	number = k.count
	if k.err == nil && k.ctx.Err() != nil {
		k.err = sqlerr.From(k.ctx.Err())
	}
	if k.err != nil || len(k.files) == 0 {
		return number, false, k.err
	}
	if k.stream == nil {
		k.err = k.open()
	}
	if k.err == nil {
		k.err = k.fill(c)
	}
	k.count++
	return number, k.err == nil, k.err
}

func (k *chunker) open() (err error) {
	f := k.files[0]
	if k.stream, err = f.source.Stream(); err != nil {
		return err
	}
	if k.text, k.known, err = decode(k.stream, k.options.Encoding); err != nil {
		return err
	}
	k.line, k.started, k.counted = 1+f.skipLines, false, 0
	_, err = io.CopyN(io.Discard, k.text, int64(f.skipBytes))
	return err
}

func (k *chunker) fill(c *chunk) error {
	f := k.files[0]
	c.file, c.line, c.first, c.mustBeUTF8 = f, k.line, !k.started, k.known || k.options.Strictness == Exact
	c.data = append(c.data[:0], k.carry...)
	for size := max(k.options.chunkSize, 2*len(k.carry)); ; size *= 2 {
		var err error
		if c.data, c.last, err = readUpTo(k.text, c.data, size); err != nil {
			return err
		}
		k.consumed.Add(k.stream.Consumed() - k.counted)
		if k.counted = k.stream.Consumed(); c.last {
			k.finishFile(c)
			return nil
		}
		// The last byte stays behind, so that the final record is always in the final chunk.
		if end := f.cut(k.options.Format, c.data); end > 0 {
			k.carry = append(k.carry[:0], c.data[end:]...)
			c.seal(end)
			k.line, k.started = c.lineAt(end), true
			return nil
		}
		if size >= maxChunkSize {
			return c.fail(0, sqlerr.New(sqlerr.ProgramLimitExceeded, "a record is longer than %d MB", maxChunkSize>>20).
				WithHint("Look for a quote that is never closed."))
		}
	}
}

func (k *chunker) finishFile(c *chunk) {
	if k.options.Strictness != Lenient {
		c.data = trimEndMarker(c.data)
	}
	if n := len(c.data); n > 0 && c.data[n-1] != '\n' && c.data[n-1] != c.file.newline {
		c.data = append(c.data, '\n')
	}
	c.seal(len(c.data))
	k.close()
	k.files, k.carry = k.files[1:], k.carry[:0]
}

// trimEndMarker removes the last line if it is \. with which psql ends the data of COPY.
func trimEndMarker(data []byte) []byte {
	text := strings.TrimSuffix(strings.TrimSuffix(string(data[max(0, len(data)-8):]), "\n"), "\r")
	end := max(0, len(data)-8) + len(text)
	if strings.HasSuffix(text, "\n\\.") || text == `\.` {
		return data[:end-2]
	}
	return data
}

func (k *chunker) close() {
	if k.stream != nil {
		k.stream.Close()
		k.stream = nil
	}
}

// readUpTo extends data to size bytes, or to the end of the text. A short text takes little memory.
func readUpTo(text io.Reader, data []byte, size int) (_ []byte, atEnd bool, err error) {
	const firstRead = 16 << 10
	for len(data) < size {
		if cap(data) <= len(data)+2*cell.Padding {
			data = slices.Grow(data, min(size-len(data), max(firstRead, 8*len(data)))+2*cell.Padding)
		}
		n, err := text.Read(data[len(data):min(size, cap(data))])
		data = data[:len(data)+n]
		if errors.Is(err, io.EOF) {
			return data, true, nil
		}
		if err != nil {
			return data, false, err
		}
	}
	return data, false, nil
}

// cut returns where the last whole record of data ends, short of its last byte, or zero.
func (f *file) cut(format Format, data []byte) int {
	switch {
	case format == CSV:
		return f.cutCSV(data)
	case format == CopyText:
		return cutCopyText(data)
	case format == JSON && f.layout != jsonLines:
		return cutJSON(data)
	}
	return bytes.LastIndexByte(data[:len(data)-1], f.newline) + 1
}
