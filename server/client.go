package server

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

// flushBytes is how much output gathers before it is sent unasked.
const flushBytes = 64 << 10

// client is one connection. Only cancelStatement may be called from another goroutine.
type client struct {
	server  *server
	ctx     context.Context // ends when the client vanishes or the server stops
	hangUp  context.CancelCauseFunc
	conn    net.Conn
	secure  bool // conn is encrypted
	inbox   *inbox
	backend *pgproto3.Backend
	out     []byte
	key     pgproto3.BackendKeyData
	// broken is the failure of the connection itself, after which no statement may run.
	broken error

	session  *session.Session
	running  atomic.Pointer[activity]
	reported map[string]string
	portals  map[string]*portal
	source   string // the SQL that the position of an error refers to
	skipping bool   // an extended query has failed, and its Sync has not come
	copying  copyState
}

func newClient(ctx context.Context, s *server, conn net.Conn) *client {
	c := &client{server: s, conn: conn, reported: map[string]string{}, portals: map[string]*portal{}}
	c.ctx, c.hangUp = context.WithCancelCause(ctx)
	return c
}

// serve runs the connection, and tells the client why it ends.
func (c *client) serve() {
	defer c.close()
	address := c.conn.RemoteAddr().String()
	err := c.converse()
	if errors.Is(context.Cause(c.ctx), errShutdown) {
		err = errShutdown
	}
	if reason, ok := errors.AsType[*sqlerr.Error](err); ok {
		c.sayFarewell(reason)
		if reason != errShutdown {
			c.server.Log.Warn("connection closed", "client", address, "error", reason)
		}
	}
}

func (c *client) close() {
	if c.session != nil {
		if err := c.session.Close(); err != nil {
			c.server.Log.Warn("could not close a session", "error", err)
		}
	}
	c.server.dismiss(c)
	c.hangUp(nil)
	_ = c.conn.Close() // nobody is left to tell
}

// converse runs the connection to its end. A *sqlerr.Error is a reason that the client should hear.
func (c *client) converse() (err error) {
	defer sqlerr.Recover(&err)
	if err := c.start(); err != nil {
		return err
	}
	// A write to a client that has stopped reading must not hold up a shutdown.
	conn := c.conn
	defer context.AfterFunc(c.ctx, func() { _ = conn.SetWriteDeadline(time.Now().Add(farewellTimeout)) })()
	for c.broken == nil {
		message, err := c.receive(c.ctx, 0)
		if err != nil {
			return err
		}
		if _, leaving := message.(*pgproto3.Terminate); leaving {
			return nil
		}
		if err := c.handle(message); err != nil {
			return err
		}
	}
	return c.broken
}

// handle answers a message. It returns an error only if the connection cannot go on.
func (c *client) handle(message pgproto3.FrontendMessage) error {
	if _, isSync := message.(*pgproto3.Sync); c.skipping && !isSync {
		return nil
	}
	var err error
	switch message := message.(type) {
	case *pgproto3.Query:
		return c.finish(c.simpleQuery(message.String))
	case *pgproto3.Sync:
		c.skipping = false
		return c.finish(c.session.EndImplicit())
	case *pgproto3.FunctionCall:
		return c.finish(sqlerr.Unsupported("the fast-path function call"))
	case *pgproto3.Flush:
		return c.flush()
	case *pgproto3.Parse:
		err = c.parse(message)
	case *pgproto3.Bind:
		err = c.bind(message)
	case *pgproto3.Describe:
		err = c.describe(message)
	case *pgproto3.Execute:
		err = c.execute(message)
	case *pgproto3.Close:
		c.release(message)
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail:
		// The rest of a COPY that has failed.
	default:
		return sqlerr.New(sqlerr.ProtocolViolation, "unexpected message %T", message)
	}
	if err != nil {
		c.skipping = true
		c.fail(err)
		return c.flush()
	}
	return c.flushIfFull()
}

// finish ends an exchange with its error, if any, and ReadyForQuery.
func (c *client) finish(err error) error {
	if err != nil {
		c.fail(err)
	}
	if c.broken != nil {
		return c.broken
	}
	return c.ready()
}

// fail reports an error, and gives it its effect on the transaction.
func (c *client) fail(err error) {
	c.session.Fail()
	if c.broken == nil {
		c.broken = c.ctx.Err()
	}
	if c.broken == nil {
		c.send(errorResponse("ERROR", sqlerr.From(err), c.source))
	}
}

func (c *client) ready() error {
	for _, setting := range settings.All() {
		if !setting.Reported {
			continue
		}
		value := c.session.Show(setting)
		if before, told := c.reported[setting.Name]; !told || before != value {
			c.reported[setting.Name] = value
			c.send(&pgproto3.ParameterStatus{Name: setting.Name, Value: value})
		}
	}
	status := c.session.Status()
	if status == session.Idle {
		c.closePortals()
	}
	c.source = ""
	c.send(&pgproto3.ReadyForQuery{TxStatus: byte(status)})
	return c.flush()
}

// receive waits for a message. After a silence as long as patience, unless that is zero, it returns errPause, and can be called again.
func (c *client) receive(ctx context.Context, patience time.Duration) (pgproto3.FrontendMessage, error) {
	c.inbox.ctx, c.inbox.patience, c.inbox.timeout = ctx, patience, 0
	if c.session.HoldsTransaction() {
		c.inbox.timeout = c.session.Settings().IdleTimeout
	}
	message, err := c.backend.Receive()
	return message, receiveError(err)
}

// receiveError tells a malformed message, which deserves an answer, from a connection that has ended.
func receiveError(err error) error {
	if tooLong, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "message of %d bytes is longer than the limit of %d",
			tooLong.ActualBodyLen, tooLong.MaxExpectedBodyLen).WithHint("The limit is the server's --max-message-size.")
	}
	_, ofSocket := errors.AsType[net.Error](err)
	if err == nil || ofSocket || errors.Is(err, errIdle) || errors.Is(err, errPause) || errors.Is(err, context.Canceled) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return sqlerr.New(sqlerr.ProtocolViolation, "invalid message: %w", err)
}

func (c *client) send(message pgproto3.BackendMessage) {
	out, err := message.Encode(c.out)
	if err != nil {
		c.broken = sqlerr.New(sqlerr.ProgramLimitExceeded, "could not encode a message: %w", err)
		return
	}
	c.out = out
}

func (c *client) flushIfFull() error {
	if len(c.out) < flushBytes {
		return nil
	}
	return c.flush()
}

func (c *client) flush() error {
	if c.broken != nil || len(c.out) == 0 {
		return c.broken
	}
	if c.inbox != nil {
		var deadline time.Time
		if timeout := c.session.Settings().IdleTimeout; timeout > 0 {
			deadline = time.Now().Add(timeout)
		}
		_ = c.conn.SetWriteDeadline(deadline) // Write reports a closed socket
	}
	// Checked after the deadline is set, so that a shutdown's shorter deadline is never replaced.
	c.broken = c.ctx.Err()
	if c.broken != nil {
		return c.broken
	}
	_, c.broken = c.conn.Write(c.out)
	c.out = c.out[:0]
	if cap(c.out) > 4*flushBytes {
		c.out = nil
	}
	return c.broken
}

func (c *client) sayFarewell(reason *sqlerr.Error) {
	if _, unwritable := errors.AsType[net.Error](c.broken); unwritable {
		return
	}
	c.send(errorResponse("FATAL", reason, ""))
	if c.conn.SetWriteDeadline(time.Now().Add(farewellTimeout)) == nil {
		_, _ = c.conn.Write(c.out) // the connection ends either way
	}
}

func (c *client) sendNotice(notice session.Notice) {
	c.send((*pgproto3.NoticeResponse)(errorResponse(notice.Severity, notice.Error, c.source)))
	if notice.Severity == "WARNING" {
		_ = c.flush() // the statement may never end; a failure is remembered
	}
}

func errorResponse(severity string, err *sqlerr.Error, source string) *pgproto3.ErrorResponse {
	// A message may quote a client's bytes, and a NUL among them would end its field early.
	clean := func(text string) string { return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", `\0`), "\uFFFD") }
	response := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(err.Code),
		Message: clean(err.Message), Detail: clean(err.Detail), Hint: clean(err.Hint),
		TableName: clean(err.Table), ColumnName: clean(err.Column), ConstraintName: clean(err.Constraint),
	}
	if offset := int(err.Pos) - 1; offset >= 0 && offset <= len(source) && source != "" {
		response.Position = int32(utf8.RuneCountInString(source[:offset]) + 1)
	}
	return response
}

// activity is work that a cancel request can stop.
type activity struct {
	ctx    context.Context
	cancel context.CancelFunc
}

func (c *client) newActivity() *activity {
	ctx, cancel := context.WithCancel(c.ctx)
	return &activity{ctx, cancel}
}

// during makes a the target of cancel requests while work runs.
func (c *client) during(a *activity, work func() error) error {
	c.running.Store(a)
	defer c.running.Store(nil)
	return work()
}

func (c *client) cancelStatement() {
	if a := c.running.Load(); a != nil {
		a.cancel()
	}
}
