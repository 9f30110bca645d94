package textfile

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

const (
	// tick is the longest that a reader of a followed file waits before it tells its caller that nothing has come.
	tick = 100 * time.Millisecond
	// followSample is how many of a followed file's first rows may be looked at.
	followSample = 1000
)

// Followed is the rows of a file as it grows, or of a pipe.
//
// It is a Relation of the first lines, which settle the columns as they would for a whole file. A pass then reads the file
// from its start again. Each file that takes the place of the first has its own header and conventions, but the same columns.
type Followed struct {
	*Relation
	follow   func() (fileio.Follower, error)
	declared []types.Type // before any was detected
	// Report, if set, is told of the rows that IgnoreErrors has left out of a chunk, and may end the pass with an error.
	Report func(*Rejects) error
}

// Follow waits for a first row to take the columns from, unless they are declared. Each call of follow must start the input anew.
func Follow(ctx context.Context, name string, follow func() (fileio.Follower, error), options Options) (*Followed, error) {
	if err := options.adaptToFollowing(); err != nil {
		return nil, err
	}
	input, err := follow()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	r := &Followed{follow: follow}
	if options.Columns != nil || options.Format == Lines {
		r.Relation, err = Open(ctx, name, nil, options)
	} else {
		r.Relation, err = openFirstLines(ctx, name, input, options)
	}
	if err != nil {
		return nil, err
	}
	for _, field := range r.fields {
		declared := options.DeclaredType(field.Name)
		if field.Type != types.Text || options.Columns != nil {
			declared = field.Type
		}
		r.declared = append(r.declared, declared)
	}
	return r, nil
}

func (o *Options) adaptToFollowing() error {
	if o.Records != "" {
		return sqlerr.Unsupported("following the records inside an outer object")
	}
	if !isUTF8(o.Encoding) {
		newline, err := o.Encoding.NewEncoder().String("\n")
		if err != nil || newline != "\n" {
			return errFollowedEncoding
		}
	}
	o.SampleRows, o.growing = max(o.SampleRows, followSample), true
	return nil
}

var errFollowedEncoding = sqlerr.Unsupported("following a file that is compressed or in UTF-16")

func openFirstLines(ctx context.Context, name string, input fileio.Follower, options Options) (*Relation, error) {
	held := options.Memory.Account(longRecord)
	defer held.Release()
	for event := fileio.Grown; ; {
		if event != fileio.Quiet {
			sample, err := firstRecords(name, input.Pending(), event == fileio.Ended, &options)
			if err != nil {
				return nil, err
			}
			if sample != nil {
				r, err := Open(ctx, name, []*fileio.Source{sample}, options)
				if err != nil || r.rows > 0 || event == fileio.Ended {
					return r, err
				}
			}
		}
		var err error
		if event, err = readMore(ctx, input, held); err != nil {
			return nil, err
		}
	}
}

// readMore waits a tick for more bytes, and accounts for those that have piled up.
func readMore(ctx context.Context, input fileio.Follower, held *memory.Account) (fileio.Event, error) {
	size := len(input.Pending())
	if size >= maxChunkSize {
		return fileio.Quiet, errLongRecord()
	}
	if err := held.Hold(4 * int64(max(0, size-defaultChunkSize))); err != nil {
		return fileio.Quiet, err
	}
	return input.Read(ctx, tick)
}

// firstRecords returns the start of a file up to the end of its last whole record, or nil if there is none below the header yet.
func firstRecords(name string, data []byte, ended bool, options *Options) (*fileio.Source, error) {
	if fileio.IsCompressed(data) || bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, errFollowedEncoding
	}
	if ended {
		return fileio.InMemory(name, data), nil
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	f, err := sniff(fileio.InMemory(name, data), options)
	switch {
	case err != nil:
		return nil, err
	case f.layout == jsonArray:
		return nil, sqlerr.Unsupported("following a JSON array").WithHint("A followed file has one object after another.")
	}
	start := f.startIn(data, options)
	end := start + f.wholeRecords(options, data[start:])
	if end == start {
		return nil, nil
	}
	return fileio.InMemory(name, data[:end]), nil
}

// startIn returns where the first record is in the bytes that a file starts with, before they are decoded.
func (f *file) startIn(data []byte, options *Options) int {
	rest := bytes.TrimPrefix(data, []byte(byteOrderMark))
	if isUTF8(options.Encoding) {
		return len(data) - len(rest) + f.skipBytes
	}
	for range f.skipLines {
		_, rest, _ = bytes.Cut(rest, []byte{'\n'})
	}
	return len(data) - len(rest)
}

// wholeRecords returns where the last record of data ends whose line is complete.
func (f *file) wholeRecords(options *Options, data []byte) int {
	lines := data[:bytes.LastIndexByte(data, '\n')+1]
	// cut leaves the last byte behind, and in JSON cuts before a brace.
	return f.cut(options, append(slices.Clip(lines), '{'))
}

// EstimateRows returns zero, so that one worker reads the rows.
func (r *Followed) EstimateRows() int64 { return 0 }

// Progress is unknown.
func (r *Followed) Progress() float64 { return 0 }

// OpenSome is Open: there is only one name.
func (r *Followed) OpenSome(ctx context.Context, request rowsource.ScanRequest, _ func(string) bool) (rowsource.Reading, error) {
	return r.Open(ctx, request)
}

// Open starts a pass, for one cursor. A morsel is what has come, and is empty if nothing has for a tick.
func (r *Followed) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	pass, err := r.Start(ctx, request)
	if err != nil {
		return nil, err
	}
	return pass, nil
}

// Start is Open for a caller that wants to know the place.
func (r *Followed) Start(ctx context.Context, request rowsource.ScanRequest) (*Tail, error) {
	input, err := r.follow()
	if err != nil {
		return nil, err
	}
	t := &Tail{ctx: ctx, followed: r, input: input, held: r.options.Memory.Account(longRecord), event: fileio.Grown}
	t.reading = r.read(request, t)
	t.rejects = &Rejects{}
	return t, nil
}
