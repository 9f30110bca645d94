package fileio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
)

func isStandardInput(access Access, name string) bool {
	_, anywhere := access.(Anywhere)
	return anywhere && name == "/dev/stdin"
}

// IsPipe reports whether name is something that can be read only once.
func IsPipe(access Access, name string) bool {
	info, err := access.Stat(name)
	return isStandardInput(access, name) || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// pipes holds the pipes that are being followed. They outlast a statement, so that what one has read from a pipe but not
// consumed, as when it was only described, is there for the next. A pipe leaves when it has been consumed to its end.
var pipes = struct {
	sync.Mutex
	open map[pipeName]*pipe
}{open: map[pipeName]*pipe{}}

type pipeName struct {
	access Access
	name   string
}

// pipe is a Follower, with one user at a time.
type pipe struct {
	pipeName
	inUse  bool // guarded by pipes
	pieces chan []byte
	err    error // set before pieces is closed

	pending []byte
	place   Place
	ended   bool
}

func followPipe(access Access, name string) (Follower, error) {
	pipes.Lock()
	defer pipes.Unlock()
	key := pipeName{access, name}
	p := pipes.open[key]
	if p == nil {
		const readAhead = 8 // pieces, so that a fast writer makes large batches
		p = &pipe{pipeName: key, pieces: make(chan []byte, readAhead)}
		pipes.open[key] = p
		go p.pump()
	}
	if p.inUse {
		return nil, sqlerr.New(sqlerr.ObjectInUse, "pipe %q is already being followed", name)
	}
	p.inUse, p.place = true, Place{}
	return p, nil
}

// pump reads in a goroutine of its own, as neither opening a pipe nor reading one can be cancelled.
func (p *pipe) pump() {
	defer close(p.pieces)
	file := os.Stdin
	if !isStandardInput(p.access, p.name) {
		file, p.err = p.access.OpenFile(p.name, os.O_RDONLY, 0)
		if p.err != nil {
			return
		}
		defer release(file)
	}
	buffer := make([]byte, 64<<10)
	for {
		n, err := file.Read(buffer)
		if n > 0 {
			p.pieces <- bytes.Clone(buffer[:n])
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				p.err = err
			}
			return
		}
	}
}

func (p *pipe) Read(ctx context.Context, patience time.Duration) (Event, error) {
	select {
	case <-ctx.Done():
		return Quiet, sqlerr.From(ctx.Err())
	case <-time.After(patience):
		return Quiet, nil
	case piece, open := <-p.pieces:
		if open {
			p.pending = append(p.pending, piece...)
			for range len(p.pieces) {
				p.pending = append(p.pending, <-p.pieces...)
			}
			return Grown, nil
		}
	}
	p.ended = true
	if p.err != nil {
		return Quiet, Failure("read file", p.name, p.err)
	}
	return Ended, nil
}

func (p *pipe) Pending() []byte { return p.pending }

func (p *pipe) Consume(n int) {
	p.place.Offset += int64(n)
	p.place.Lines += int64(bytes.Count(p.pending[:n], []byte{'\n'}))
	p.pending = p.pending[:copy(p.pending, p.pending[n:])]
}

func (p *pipe) Place() Place           { return p.place }
func (p *pipe) Start() ([]byte, error) { return nil, nil }

func (p *pipe) Close() {
	pipes.Lock()
	defer pipes.Unlock()
	p.inUse = false
	if p.ended && (len(p.pending) == 0 || p.err != nil) {
		delete(pipes.open, p.pipeName)
	}
}
