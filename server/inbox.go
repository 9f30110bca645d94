package server

import (
	"context"
	"io"
	"net"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	inboxChunk = 32 << 10
	// hangUpGrace lets a short statement finish whose client sent it and left without waiting.
	hangUpGrace = 500 * time.Millisecond
)

var errIdle = sqlerr.New(sqlerr.IdleInTransactionTimeout, "terminating connection due to idle-in-transaction timeout").
	WithHint("The limit is the setting idle_in_transaction_session_timeout.")

// inbox reads a socket ahead of its consumer, so that a client's disappearance is noticed while its statement runs.
type inbox struct {
	chunks chan []byte
	rest   []byte
	// These bound the next Read. A zero timeout is none.
	ctx     context.Context
	timeout time.Duration
}

// newInbox starts to read conn, until it fails or ctx ends. It calls hangUp after a failure.
func newInbox(ctx context.Context, conn net.Conn, hangUp context.CancelFunc) *inbox {
	in := &inbox{chunks: make(chan []byte), ctx: ctx}
	go func() {
		_ = in.pump(ctx, conn) // whatever the cause, the client has gone
		close(in.chunks)
		select {
		case <-time.After(hangUpGrace):
			hangUp()
		case <-ctx.Done():
		}
	}()
	return in
}

func (in *inbox) pump(ctx context.Context, conn net.Conn) (err error) {
	defer sqlerr.Recover(&err)
	// The consumer takes a chunk only when it has finished the one before, so two buffers are enough.
	filling, spare := make([]byte, inboxChunk), make([]byte, inboxChunk)
	for err == nil {
		var n int
		if n, err = conn.Read(filling); n == 0 {
			continue
		}
		select {
		case in.chunks <- filling[:n]:
			filling, spare = spare, filling
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

func (in *inbox) Read(p []byte) (int, error) {
	if len(in.rest) == 0 {
		var expired <-chan time.Time
		if in.timeout > 0 {
			expired = time.After(in.timeout)
		}
		var open bool
		select {
		case in.rest, open = <-in.chunks:
			if !open {
				return 0, io.EOF
			}
		case <-expired:
			return 0, errIdle
		case <-in.ctx.Done():
			return 0, in.ctx.Err()
		}
	}
	n := copy(p, in.rest)
	in.rest = in.rest[n:]
	return n, nil
}
