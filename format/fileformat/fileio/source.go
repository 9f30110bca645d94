package fileio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/minidb/minidb/internal/osfile"
	"github.com/minidb/minidb/internal/sqlerr"
)

// spoolInMemory is how much of a pipe is kept in memory before a temporary file takes it.
const spoolInMemory = 4 << 20

// Source is an input that can be read many times, with the same bytes each time.
// A file that grows, as a log does, is read to the length that it had at first.
type Source struct {
	name string
	size int64

	access Access // with info, for a regular file, which is opened anew for each pass
	info   fs.FileInfo
	// spool holds all that a pipe gave. If it is a file, it has no name, and goes when it is collected.
	spool io.ReaderAt
}

// standardInput can be read only once in a process, so every statement shares that one reading.
var standardInput struct {
	sync.Mutex
	source *Source
	err    error
}

// OpenSource returns the source for a file, reading it to its end if it is a pipe or a device.
func OpenSource(ctx context.Context, access Access, name string) (*Source, error) {
	if isStandardInput(access, name) {
		return await(ctx, func() (*Source, error) {
			standardInput.Lock()
			defer standardInput.Unlock()
			if standardInput.source == nil && standardInput.err == nil {
				standardInput.source, standardInput.err = Spool(ctx, name, os.Stdin)
			}
			return standardInput.source, standardInput.err
		})
	}
	info, err := access.Stat(name)
	switch {
	case err != nil && name == "-":
		return nil, Failure("open file", name, err).WithHint("Standard input is '/dev/stdin'.")
	case err != nil && strings.HasPrefix(name, "~/"):
		return nil, Failure("open file", name, err).WithHint("In SQL, ~ does not stand for the home directory. Write the whole path.")
	case err != nil:
		return nil, Failure("open file", name, err)
	case info.Mode().IsRegular() && info.Size() > 0: // files under /proc claim to be empty
		return &Source{name: name, size: info.Size(), access: access, info: info}, nil
	}
	return await(ctx, func() (*Source, error) {
		file, err := access.OpenFile(name, os.O_RDONLY, 0)
		if err != nil {
			return nil, Failure("open file", name, err)
		}
		defer release(file)
		return Spool(ctx, name, file)
	})
}

// await lets a statement be cancelled while a pipe is silent. The goroutine left behind ends when the pipe next speaks.
func await(ctx context.Context, read func() (*Source, error)) (*Source, error) {
	var source *Source
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer sqlerr.Recover(&err)
		source, err = read()
	}()
	select {
	case <-done:
		return source, err
	case <-ctx.Done():
		return nil, sqlerr.From(ctx.Err())
	}
}

// InMemory returns a source of a copy of data.
func InMemory(name string, data []byte) *Source {
	return &Source{name: name, size: int64(len(data)), spool: bytes.NewReader(bytes.Clone(data))}
}

// Spool reads a stream to its end and returns a source of its bytes.
func Spool(ctx context.Context, name string, stream io.Reader) (*Source, error) {
	input := &patientReader{ctx: ctx, name: name, stream: stream}
	head, err := io.ReadAll(io.LimitReader(input, spoolInMemory))
	if err != nil {
		return nil, err
	}
	if len(head) < spoolInMemory {
		return InMemory(name, head), nil
	}
	file, err := osfile.Temp("")
	if err != nil {
		return nil, Failure("make a temporary copy of", name, err)
	}
	source := &Source{name: name, spool: file}
	source.size, err = io.Copy(file, io.MultiReader(bytes.NewReader(head), input))
	if err != nil {
		release(file)
		return nil, Failure("make a temporary copy of", name, err)
	}
	return source, nil
}

// patientReader reads until its context ends, and words its errors.
type patientReader struct {
	ctx    context.Context
	name   string
	stream io.Reader
}

func (r *patientReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, sqlerr.From(err)
	}
	n, err := r.stream.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, Failure("read file", r.name, err)
	}
	return n, err
}

// Name returns the name that the source was opened by.
func (s *Source) Name() string { return s.name }

// Size returns the number of bytes, before any decompression.
func (s *Source) Size() int64 { return s.size }

// Bytes is one opening of a source, as it is stored.
type Bytes struct {
	*io.SectionReader
	file *os.File
}

// Close ends the reading.
func (b *Bytes) Close() {
	if b.file != nil {
		release(b.file)
	}
}

// Open opens the source for reading at any offset.
func (s *Source) Open() (*Bytes, error) {
	if s.spool != nil {
		return &Bytes{SectionReader: io.NewSectionReader(s.spool, 0, s.size)}, nil
	}
	file, err := s.access.OpenFile(s.name, os.O_RDONLY, 0)
	if err != nil {
		return nil, Failure("open file", s.name, err)
	}
	info, err := file.Stat()
	if err != nil || !os.SameFile(info, s.info) || info.Size() < s.size ||
		info.Size() == s.size && !info.ModTime().Equal(s.info.ModTime()) {
		release(file)
		return nil, s.errChanged()
	}
	return &Bytes{SectionReader: io.NewSectionReader(wholeFile{file, s}, 0, s.size), file: file}, nil
}

func (s *Source) errChanged() error {
	return sqlerr.New(sqlerr.IOError, "file %q changed while it was being read", s.name)
}

// wholeFile fails where a truncated file would seem to end.
type wholeFile struct {
	file   *os.File
	source *Source
}

func (w wholeFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := w.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return n, w.source.errChanged()
	}
	if err != nil {
		return n, Failure("read file", w.source.name, err)
	}
	return n, nil
}
