package textfile

import (
	"bytes"
	"io"
	"time"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// file is an input with what its first lines and the survey showed.
type file struct {
	source *fileio.Source
	rest   io.Reader // of a stream, after the first records that source holds
	// newline is the byte that lines are counted by: a line feed, or an old Mac's carriage return.
	newline byte
	// The first record comes after skipBytes of text, which hold skipLines.
	skipBytes, skipLines int

	// These are for a delimited file.
	dialect
	names        []string     // of its columns
	types        []types.Type // of the same, if the file declares them
	classes      []cell.Class // what their first cells look like
	fieldAt      []int        // their places among the relation's fields, or -1
	hasHeader    bool
	headerLine   []byte // as it is written, if no row of data could look the same
	quotedHeader bool
	hasComments  bool // it starts with lines that start with #
	epochUnit    time.Duration
	lastLine     int  // where its last record starts
	endsWithSums bool // that record has no label, but holds the sums of those above

	layout jsonLayout

	spellings []cell.Spelling // one for each of the relation's fields
}

// sniff looks at the start of a source to learn how it is laid out.
func sniff(source *fileio.Source, options *Options) (*file, error) {
	f := &file{source: source, newline: '\n', epochUnit: options.EpochUnit}
	held := options.Memory.Account(longRecord)
	defer held.Release()
	sample, length, err := readSample(f, options, held)
	if err != nil {
		return nil, err
	}
	for skipped := 0; options.Skip != nil && skipped < *options.Skip && sample.pos < sample.end; skipped++ {
		sample.skipLine(sample.pos)
	}
	text := sample.data[sample.pos:sample.end]
	switch {
	case options.Format == JSON:
		f.layout = sniffJSON(text, options)
	case options.Format == CSV && options.Strictness == Lenient && options.Skip == nil && bytes.HasPrefix(text, []byte(ZeekStart)):
		err = f.readZeekHeader(sample, options)
	case options.Format != Lines:
		err = f.sniffDelimited(sample, options)
	}
	f.skipBytes, f.skipLines = min(sample.pos, length), sample.lineAt(sample.pos)-1
	return f, err
}

// readSample returns the first lines of a file, and how many of their bytes the file holds.
func readSample(f *file, options *Options, held *memory.Account) (sample *chunk, length int, err error) {
	stream, err := f.source.Stream()
	if err != nil {
		return nil, 0, err
	}
	defer stream.Close()
	text := Decode(stream, options.Encoding)
	const (
		sampleSize = 128 << 10
		copies     = 4 // the sample, and what the trials make of it
	)
	sample = &chunk{file: f, line: 1}
	for size := sampleSize; ; size *= 2 {
		if size > sampleSize {
			if err := held.Hold(copies * int64(size)); err != nil {
				return nil, 0, sample.fail(0, sqlerr.From(err))
			}
		}
		sample.data, sample.last, err = readUpTo(text, sample.data, size)
		if err != nil {
			return nil, 0, err
		}
		feeds, returns := bytes.Count(sample.data, []byte{'\n'}), bytes.Count(sample.data, []byte{'\r'})
		f.newline = '\n'
		if returns > 2*feeds && !options.growing && (options.Format != Lines || feeds == 0) {
			f.newline = '\r'
		}
		if sample.last || max(feeds, returns) >= options.linesToSample(size) || size >= maxChunkSize {
			break
		}
	}
	end := bytes.LastIndexByte(sample.data, f.newline)
	if !sample.last && end >= 0 {
		sample.data = sample.data[:end+1]
	}
	length = len(sample.data)
	if length > 0 && !isLineEnd(sample.data[length-1]) {
		sample.data = append(sample.data, '\n')
	}
	sample.seal(len(sample.data))
	// Zeros in the first line mean a binary file or UTF-16, of which any other error would be a poor account.
	firstLine, _, _ := bytes.Cut(sample.data[:sample.end], []byte{f.newline})
	if options.Format != Lines && bytes.IndexByte(firstLine, 0) >= 0 {
		return nil, 0, sample.fail(0, errInvalidByte(0))
	}
	return sample, length, nil
}

// linesToSample returns how many lines a sample of a size must have. Long lines have to make do with fewer.
func (o *Options) linesToSample(size int) int {
	const longLines = 2 << 20
	lines := 0
	if o.Skip != nil {
		lines = *o.Skip
	}
	switch {
	case o.Format == JSON || o.Format == Lines:
		return lines
	case size >= longLines:
		return lines + 2
	}
	return lines + 20
}
