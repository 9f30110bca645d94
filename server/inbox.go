package server

import (
	"context"
	"errors"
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

var errPause = errors.New("the client has paused")

// inbox reads a socket ahead of its consumer, so that a client's disappearance is noticed while its statement runs.
type inbox struct {
	chunks chan []byte
	rest   []byte
	// These bound the next Read. A zero duration is no bound.
	ctx               context.Context
	timeout, patience time.Duration
	paused            time.Duration // the pauses that have been reported since the last bytes came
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
		n, err = conn.Read(filling)
		if n == 0 {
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
		if err := in.await(); err != nil {
			return 0, err
		}
	}
	n := copy(p, in.rest)
	in.rest = in.rest[n:]
	return n, nil
}

func (in *inbox) await() error {
	var expired, pause <-chan time.Time
	switch left := in.timeout - in.paused; {
	case in.timeout > 0 && (in.patience == 0 || left <= in.patience):
		expired = time.After(left)
	case in.patience > 0:
		pause = time.After(in.patience)
	}
	select {
	case chunk, open := <-in.chunks:
		if !open {
			return io.EOF
		}
		in.rest, in.paused = chunk, 0
		return nil
	case <-pause:
		in.paused += in.patience
		return errPause
	case <-expired:
		return errIdle
	case <-in.ctx.Done():
		return in.ctx.Err()
	}
}
