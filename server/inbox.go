package server

import (
	"context"
	"io"
	"net"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	inboxChunk = 32 << 10
	// inboxChunks is how far the reading runs ahead. The end of a socket shows only after the messages that were sent before it.
	inboxChunks = 64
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
func newInbox(ctx context.Context, conn net.Conn, hangUp context.CancelCauseFunc) *inbox {
	in := &inbox{chunks: make(chan []byte, inboxChunks), ctx: ctx}
	go func() {
		_ = in.pump(ctx, conn) // whatever the cause, the client has gone
		close(in.chunks)
		select {
		case <-time.After(hangUpGrace):
			hangUp(nil)
		case <-ctx.Done():
		}
	}()
	return in
}

func (in *inbox) pump(ctx context.Context, conn net.Conn) (err error) {
	defer sqlerr.Recover(&err)
	filling := make([]byte, inboxChunk)
	for err == nil {
		var n int
		if n, err = conn.Read(filling); n == 0 {
			continue
		}
		select {
		case in.chunks <- slices.Clone(filling[:n]):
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
