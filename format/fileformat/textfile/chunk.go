package textfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	// defaultChunkSize is some twenty thousand narrow rows, and stays in a core's second-level cache.
	defaultChunkSize = 512 << 10
	// maxChunkSize bounds a record, and what an unclosed quote can make a reader hold.
	maxChunkSize = 128 << 20
)

// longRecord completes the error for a record that memory_limit has no room for.
const longRecord = "a long record of a file"

// chunk is a stretch of whole records that ends with a line end.
type chunk struct {
	file *file
	// data holds the records up to end, then padding, then the unescaped cells of the current batch.
	data        []byte
	pos, end    int
	line        int // of data[0]
	first, last bool

	recordStart int // of the latest record
	validEnd    int // the text is known to be valid from the latest record up to here
	// lineAt goes on from its last answer: counted lines end before countedTo.
	counted, countedTo int
	charged            int64 // for a buffer that a long record has enlarged
}

func (c *chunk) seal(end int) {
	var padding [cell.Padding]byte
	c.pos, c.end, c.data = 0, end, append(c.data[:end], padding[:]...)
	c.validEnd, c.counted, c.countedTo = 0, 0, 0
}

// skipLine moves to the line after the one that holds an offset.
func (c *chunk) skipLine(offset int) {
	length := bytes.IndexAny(c.data[offset:c.end], "\r\n")
	if length < 0 { // a chunk of JSON may end inside a line
		c.pos = c.end
		return
	}
	c.pos = afterLineEnd(c.data, offset+length)
}

func (c *chunk) dropUnescaped() { c.data = c.data[:c.end+cell.Padding] }

func (c *chunk) lineAt(offset int) int {
	newline := []byte{c.file.newline}
	if offset < c.countedTo {
		c.counted -= bytes.Count(c.data[offset:c.countedTo], newline)
	} else {
		c.counted += bytes.Count(c.data[c.countedTo:offset], newline)
	}
	c.countedTo = offset
	return c.line + c.counted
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
	held    *memory.Account
	carry   []byte // what was read beyond the last chunk
	counted int64  // of its stored bytes, in consumed
	line    int
	started bool // the current file has given a chunk
	count   int
	err     error
}

func newChunker(ctx context.Context, files []*file, options *Options, consumed *atomic.Int64) *chunker {
	return &chunker{ctx: ctx, options: options, files: files, consumed: consumed, held: options.Memory.Account(longRecord)}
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
	k.text = Decode(k.stream, k.options.Encoding)
	if f.rest != nil {
		k.text = io.MultiReader(k.text, f.rest)
	}
	k.line, k.started, k.counted = 1+f.skipLines, false, 0
	_, err = io.CopyN(io.Discard, k.text, int64(f.skipBytes))
	if f.layout == jsonWrapped {
		k.text = &unwrapper{text: k.text, key: k.options.Records, fileName: f.source.Name()}
	}
	return err
}

func (k *chunker) fill(c *chunk) error {
	f := k.files[0]
	if c.charged > 0 {
		k.held.TryHold(k.held.Held() - c.charged)
		c.data, c.charged = nil, 0
	}
	c.file, c.line, c.first = f, k.line, !k.started
	c.counted, c.countedTo = 0, 0
	c.data = append(c.data[:0], k.carry...)
	for size := max(k.options.chunkSize, 2*len(k.carry)); ; size *= 2 {
		err := k.charge(c, size)
		if err == nil {
			c.data, c.last, err = readUpTo(k.text, c.data, size)
		}
		if err != nil {
			return fileio.Failure("read file", f.source.Name(), err)
		}
		k.consumed.Add(k.stream.Consumed() - k.counted)
		k.counted = k.stream.Consumed()
		if c.last {
			k.finishFile(c)
			return nil
		}
		if f.rest != nil && len(c.data) < size {
			k.passOnWhole(c)
			return nil
		}
		// The last byte stays behind, so that the final record is always in the final chunk.
		end := f.cut(k.options, c.data)
		if end > 0 {
			k.carry = append(k.carry[:0], c.data[end:]...)
			c.seal(end)
			k.line, k.started = c.lineAt(end), true
			return nil
		}
		if size >= maxChunkSize {
			return c.fail(0, errLongRecord())
		}
	}
}

func errLongRecord() *sqlerr.Error {
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "a record is longer than %d MB", maxChunkSize>>20).
		WithHint("Look for a quote that is never closed.")
}

// charge accounts for a buffer beyond the usual size, and as much again for what is made of it.
func (k *chunker) charge(c *chunk, size int) error {
	if size <= defaultChunkSize {
		return nil
	}
	if err := k.held.Hold(k.held.Held() - c.charged + 2*int64(size)); err != nil {
		return c.fail(0, sqlerr.From(err).WithHint("Look for a quote that is never closed, or raise memory_limit."))
	}
	c.charged = 2 * int64(size)
	return nil
}

// skipRest passes over what is left of a file.
func (k *chunker) skipRest(f *file) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.files) > 0 && k.files[0] == f {
		k.nextFile()
	}
}

func (k *chunker) nextFile() {
	k.stream.Close()
	k.stream, k.files, k.carry = nil, k.files[1:], k.carry[:0]
}

func (k *chunker) finishFile(c *chunk) {
	if k.options.Strictness != Lenient {
		c.data = trimEndMarker(c.data)
	} else if k.options.Format == CSV {
		c.data = trimLastLine(c.data, "\x1a") // with which Windows ends files that its copy command has joined
	}
	c.sealLast()
	k.nextFile()
}

// sealLast ends a file's last chunk, whose last line may lack its end.
func (c *chunk) sealLast() {
	n := len(c.data)
	if n > 0 && c.data[n-1] != '\n' && c.data[n-1] != c.file.newline {
		c.data = append(c.data, '\n')
	}
	c.seal(len(c.data))
}

// trimEndMarker removes the last line if it is \. with which psql ends the data of COPY.
func trimEndMarker(data []byte) []byte {
	text := bytes.TrimSuffix(bytes.TrimSuffix(data, []byte("\n")), []byte("\r"))
	before := trimLastLine(text, `\.`)
	if len(before) < len(text) {
		return before
	}
	return data
}

// trimLastLine removes a last line that has no line end, if it is the given one.
func trimLastLine(data []byte, line string) []byte {
	before, found := bytes.CutSuffix(data, []byte(line))
	if found && (len(before) == 0 || isLineEnd(before[len(before)-1])) {
		return before
	}
	return data
}

func (k *chunker) close() {
	if k.stream != nil {
		k.stream.Close()
		k.stream = nil
	}
	k.held.Release()
}

// readUpTo extends data to size bytes, or to the end of the text or a pause in it. A short text takes little memory.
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
		if err != nil || n == 0 {
			return data, false, err
		}
	}
	return data, false, nil
}

// cut returns where the last whole record of data ends, short of its last byte, or zero.
func (f *file) cut(options *Options, data []byte) int {
	lastLineEnd := func() int { return bytes.LastIndexByte(data[:len(data)-1], f.newline) + 1 }
	var end int
	switch {
	case options.Format == CSV:
		end = f.cutCSV(data)
	case options.Format == CopyText:
		end = cutCopyText(data)
	case options.Format == JSON && f.layout != jsonLines:
		end = cutJSON(data)
	default:
		end = lastLineEnd()
	}
	// A line that was cut off inside quotes or brackets must not take the rest of the file with it.
	const longestBadRecord = 4 << 20
	if end == 0 && options.IgnoreErrors && len(data) >= longestBadRecord {
		return lastLineEnd()
	}
	return end
}
