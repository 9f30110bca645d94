package server

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
)

const copyPatience = 50 * time.Millisecond

// copyState is the COPY that the running statement has started, if any.
type copyState struct {
	in  *copyReader
	out bool
}

func (c *client) startCopyIn(format session.CopyFormat) (io.Reader, error) {
	overall, columns := copyFormats(format)
	c.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: columns})
	reader := &copyReader{client: c}
	if !format.Binary {
		reader.patience = copyPatience
	}
	reader.ctx, reader.stop = context.WithCancel(format.Context)
	c.copying.in = reader
	return reader, c.flush()
}

func (c *client) startCopyOut(format session.CopyFormat) (io.Writer, error) {
	overall, columns := copyFormats(format)
	c.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: columns})
	c.copying.out = true
	return copyWriter{c}, nil
}

func copyFormats(format session.CopyFormat) (overall byte, columns []uint16) {
	if format.Binary {
		overall = pgproto3.BinaryFormat
	}
	return overall, slices.Repeat([]uint16{uint16(overall)}, format.Columns)
}

// endCopy takes the connection back from a statement that has ended.
func (c *client) endCopy(succeeded bool) {
	if c.copying.in != nil {
		c.copying.in.detach()
	}
	if c.copying.out && succeeded {
		c.send(&pgproto3.CopyDone{})
	}
	c.copying = copyState{}
}

// copyWriter sends each write as one message. Clients expect a message to be a row.
type copyWriter struct{ client *client }

func (w copyWriter) Write(row []byte) (int, error) {
	w.client.send(&pgproto3.CopyData{Data: row})
	return len(row), w.client.flushIfFull()
}

// Flush sends what has been written.
func (w copyWriter) Flush() error { return w.client.flush() }

// copyReader gives the data of CopyData messages. It is read by the statement's workers.
type copyReader struct {
	client *client
	ctx    context.Context
	stop   context.CancelFunc
	// patience, unless zero, is the silence after which Read returns no bytes, so that the rows so far are checked.
	patience time.Duration

	mu   sync.Mutex
	rest []byte
	err  error
}

func (r *copyReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.rest) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		data, err := r.nextData()
		if errors.Is(err, errPause) {
			return 0, nil
		}
		r.rest, r.err = data, err
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func (r *copyReader) nextData() ([]byte, error) {
	message, err := r.client.receive(r.ctx, r.patience)
	if errors.Is(err, errPause) {
		return nil, err
	}
	if err != nil {
		if r.ctx.Err() != nil {
			return nil, sqlerr.From(r.ctx.Err())
		}
		r.client.broken = err
		return nil, sqlerr.New(sqlerr.ConnectionFailure, "the connection ended during COPY from stdin")
	}
	switch message := message.(type) {
	case *pgproto3.CopyData:
		return message.Data, nil
	case *pgproto3.CopyDone:
		return nil, io.EOF
	case *pgproto3.CopyFail:
		return nil, sqlerr.New(sqlerr.QueryCanceled, "COPY from stdin failed: %s", message.Message)
	case *pgproto3.Flush, *pgproto3.Sync:
		// Drivers send these after Execute without knowing that the statement is a COPY.
		return nil, nil
	}
	r.client.broken = sqlerr.New(sqlerr.ProtocolViolation, "unexpected message %T during COPY from stdin", message)
	return nil, r.client.broken
}

// detach ends a Read that is under way, and makes later ones fail.
func (r *copyReader) detach() {
	r.stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rest, r.err = nil, io.ErrClosedPipe
}
