package fileio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	// readSize is the most that one call of Read adds.
	readSize = 512 << 10
	// pollInterval is how often a file is looked at while it does not grow.
	pollInterval = 10 * time.Millisecond
)

// Event is the outcome of waiting for more of a followed input.
type Event uint8

// The events.
const (
	Quiet    Event = iota // nothing came
	Grown                 // Pending has more bytes
	Replaced              // Pending has the last bytes of a file. The next Read goes on to another.
	Ended                 // Pending has the last bytes of a pipe
)

// Follower reads a file as it grows, or a pipe. Bytes stay pending until they are consumed, so that a half-written line can wait for its rest.
type Follower interface {
	// Read waits for an event, but no longer than patience.
	Read(ctx context.Context, patience time.Duration) (Event, error)
	Pending() []byte
	Consume(n int)
	// Place returns how far the current file has been consumed. A pipe has no mark.
	Place() Place
	// Start returns the first bytes of the current file, after Follow has resumed in the middle of one.
	Start() ([]byte, error)
	Close()
}

// Follow starts to read a file from a place, which may by now be in a rotated file beside it. A pipe is read from where it is.
func Follow(access Access, name string, from Place) (Follower, error) {
	if IsPipe(access, name) {
		return followPipe(access, name)
	}
	f := &fileFollower{access: access, name: name, place: from}
	if from.Offset == 0 {
		file, err := access.OpenFile(name, os.O_RDONLY, 0)
		if err != nil {
			return nil, Failure("open file", name, err)
		}
		f.file = file
		return f, nil
	}
	file := from.find(access, name)
	if file == nil {
		return nil, sqlerr.New(sqlerr.UndefinedFile, "the file that %q was followed in is gone", name).
			WithDetail("It had been read up to line %d. No file that can be read under that name or a rotated one has those lines.", from.Lines).
			WithHint("Unpack the rotated file if it was compressed. FOLLOW restart reads the present file from its start.")
	}
	f.resumeIn(file)
	return f, nil
}

// AwaitFirstLine returns the start of a file or a pipe once it has a whole line, and consumes none of it.
// The file is the one that holds a place.
func AwaitFirstLine(ctx context.Context, access Access, name string, from Place) (*Source, error) {
	input, err := Follow(access, name, from)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	if from.Offset > 0 {
		start, err := input.Start()
		return InMemory(name, start), err
	}
	for event := Quiet; event != Ended && !bytes.Contains(input.Pending(), []byte{'\n'}) && len(input.Pending()) < readSize; {
		if event, err = input.Read(ctx, time.Second); err != nil {
			return nil, err
		}
	}
	return InMemory(name, input.Pending()), nil
}

// fileFollower follows a regular file through the two ways to rotate it. After a renaming it finishes the file that it
// has open. After a copy and a truncation it finishes the copy. Then it goes on to the next newer file.
type fileFollower struct {
	access Access
	name   string

	file    *os.File
	place   Place
	first   []byte   // the consumed bytes at the start of the file, for the mark
	buffer  []byte   // the last consumed bytes, for the same, and then the pending ones
	pending int      // where those start
	next    *os.File // the file to go on to, after Replaced
}

// resumeIn makes a file that holds the place the current one.
func (f *fileFollower) resumeIn(file *os.File) {
	f.Close()
	f.first, f.buffer, _ = f.place.readMarks(file)
	f.file, f.pending = file, len(f.buffer)
}

func (f *fileFollower) Read(ctx context.Context, patience time.Duration) (Event, error) {
	if f.next != nil {
		release(f.file)
		*f = fileFollower{access: f.access, name: f.name, file: f.next, buffer: f.buffer[:0]}
	}
	for deadline := time.Now().Add(patience); ; {
		if err := ctx.Err(); err != nil {
			return Quiet, sqlerr.From(err)
		}
		event, err := f.poll()
		if event != Quiet || err != nil || time.Now().After(deadline) {
			return event, err
		}
		time.Sleep(pollInterval)
	}
}

func (f *fileFollower) poll() (Event, error) {
	grown, truncated, err := f.readMore()
	switch {
	case err != nil:
		return Quiet, err
	case grown:
		return Grown, nil
	case truncated:
		return f.leaveTruncated()
	}
	successor, err := f.openSuccessor()
	if successor == nil {
		return Quiet, err
	}
	// The writer has moved on, so whatever it wrote here is there by now.
	grown, _, err = f.readMore()
	if grown || err != nil {
		release(successor)
		return Grown, err
	}
	f.next = successor
	return Replaced, nil
}

// openSuccessor looks twice, as names shift during a rotation. It returns nil if the next poll must try again.
func (f *fileFollower) openSuccessor() (*os.File, error) {
	name := f.successor()
	if name == "" {
		return nil, nil
	}
	file, err := f.access.OpenFile(name, os.O_RDONLY, 0)
	if absent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, Failure("open file", name, err)
	}
	opened, openedErr := file.Stat()
	again, err := f.access.Stat(f.successor())
	if openedErr != nil || err != nil || !os.SameFile(opened, again) {
		release(file)
		return nil, nil
	}
	return file, nil
}

// readMore also reads the last bytes again, which tells a truncated file even if it has already grown past them.
func (f *fileFollower) readMore() (grown, truncated bool, err error) {
	known := len(f.buffer)
	overlap := min(known, markSize)
	end := f.place.Offset + int64(known-f.pending)
	f.buffer = slices.Grow(f.buffer, overlap+readSize)
	fresh := f.buffer[known : known+overlap+readSize]
	n, err := f.file.ReadAt(fresh, end-int64(overlap))
	if err != nil && !errors.Is(err, io.EOF) {
		return false, false, Failure("read file", f.name, err)
	}
	if !bytes.HasPrefix(fresh[:n], f.buffer[known-overlap:]) {
		return false, true, nil
	}
	f.buffer = append(f.buffer, fresh[overlap:n]...)
	return n > overlap, false, nil
}

func (f *fileFollower) leaveTruncated() (Event, error) {
	if f.place.Offset > 0 {
		f.place = f.Place()
		copied := f.place.find(f.access, f.name)
		if copied != nil {
			f.resumeIn(copied)
			return Grown, nil
		}
	}
	next, err := f.access.OpenFile(f.name, os.O_RDONLY, 0)
	if err != nil {
		return Quiet, Failure("open file", f.name, err)
	}
	f.next = next
	return Replaced, nil
}

// successor returns the name of the file that was written after the current one, or nothing while that may still be written to.
func (f *fileFollower) successor() string {
	current, err := f.file.Stat()
	if err != nil {
		return ""
	}
	named, err := f.access.Stat(f.name)
	if err == nil && os.SameFile(named, current) {
		return ""
	}
	rotated := rotatedFiles(f.access, f.name)
	own := slices.IndexFunc(rotated, func(r rotatedFile) bool { return os.SameFile(r.info, current) })
	for i, r := range rotated {
		isNewer := own >= 0 && i > own || own < 0 && r.info.ModTime().After(current.ModTime())
		if isNewer && r.info.Size() > 0 {
			return r.name
		}
	}
	if err != nil || named.Size() == 0 {
		return ""
	}
	return f.name
}

func (f *fileFollower) Pending() []byte { return f.buffer[f.pending:] }

func (f *fileFollower) Consume(n int) {
	consumed := f.Pending()[:n]
	f.place.Offset += int64(n)
	f.place.Lines += int64(bytes.Count(consumed, []byte{'\n'}))
	f.first = append(f.first, consumed[:min(n, markSize-len(f.first))]...)
	dropped := max(0, f.pending+n-markSize)
	f.buffer = f.buffer[:copy(f.buffer, f.buffer[dropped:])]
	f.pending += n - dropped
}

func (f *fileFollower) Place() Place {
	place := f.place
	place.Mark = mark(f.first, f.buffer[:f.pending])
	return place
}

func (f *fileFollower) Start() ([]byte, error) {
	start, err := io.ReadAll(io.NewSectionReader(f.file, 0, min(f.place.Offset, readSize)))
	if err != nil {
		return nil, Failure("read file", f.name, err)
	}
	return start, nil
}

func (f *fileFollower) Close() {
	for _, file := range []*os.File{f.file, f.next} {
		if file != nil {
			release(file)
		}
	}
}
