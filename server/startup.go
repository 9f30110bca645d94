package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

const (
	// maxLoginMessage bounds what a client can make the server allocate before it has logged in.
	maxLoginMessage = 10_000
	// maxNegotiations allows for a request for GSSAPI, one for TLS, and the start-up message.
	maxNegotiations = 3
	// The length of a cancel key in protocol 3.0, and in later ones.
	shortKey, longKey = 4, 32
	// protocolOption begins the name of a start-up parameter that extends the protocol.
	protocolOption = "_pq_."
)

// errCancelRequest ends a connection that only carried a cancel request.
var errCancelRequest = errors.New("cancel request")

// start takes a connection as far as its first ReadyForQuery.
func (c *client) start() error {
	socket := c.conn
	if err := socket.SetDeadline(time.Now().Add(c.server.StartupTimeout)); err != nil {
		return err
	}
	// A deadline in the past ends whichever read or write is under way.
	defer context.AfterFunc(c.ctx, func() { _ = socket.SetDeadline(time.Unix(1, 0)) })()

	startup, err := c.negotiate()
	if err != nil {
		return err
	}
	keyLength := shortKey
	if startup.ProtocolVersion >= pgproto3.ProtocolVersion32 {
		keyLength = longKey
	}
	user := startup.Parameters["user"]
	if user == "" {
		return sqlerr.New(sqlerr.InvalidAuthorization, "no user name specified in startup packet")
	}
	c.declineExtensions(startup)
	c.backend = pgproto3.NewBackend(c.conn, io.Discard)
	c.backend.SetMaxBodyLen(maxLoginMessage)
	if err := c.authenticate(user); err != nil {
		return err
	}
	if err := c.openSession(user, startup.Parameters); err != nil {
		return err
	}
	if err := c.server.admit(c, keyLength); err != nil {
		return err
	}
	if err := socket.SetDeadline(time.Time{}); err != nil {
		return err
	}
	c.inbox = newInbox(c.ctx, c.conn, c.hangUp)
	c.backend = pgproto3.NewBackend(c.inbox, io.Discard)
	c.backend.SetMaxBodyLen(c.server.MaxMessageSize)
	c.send(&pgproto3.ParameterStatus{Name: "session_authorization", Value: user})
	c.send(&c.key)
	return c.ready()
}

// negotiate answers requests for encryption until the start-up message comes.
func (c *client) negotiate() (*pgproto3.StartupMessage, error) {
	for range maxNegotiations {
		message, err := receiveStartup(c.conn)
		if err != nil {
			return nil, err
		}
		switch message := message.(type) {
		case *pgproto3.CancelRequest:
			c.server.cancel(message)
			return nil, errCancelRequest
		case *pgproto3.StartupMessage:
			if c.server.TLS != nil && !c.secure {
				return nil, sqlerr.New(sqlerr.InvalidAuthorization, "this server accepts only TLS connections").
					WithHint("Connect with sslmode=require or verify-full.")
			}
			return message, nil
		}
		_, wantsTLS := message.(*pgproto3.SSLRequest)
		if err := c.answerEncryption(wantsTLS && c.server.offered != nil && !c.secure); err != nil {
			return nil, err
		}
	}
	return nil, sqlerr.New(sqlerr.ProtocolViolation, "expected a startup message")
}

// receiveStartup reads a message that has no type byte, and nothing beyond it: plain bytes that were sent ahead of
// a TLS handshake must not pass for encrypted ones. It takes any minor version, which pgproto3 alone would refuse.
func receiveStartup(conn io.Reader) (pgproto3.FrontendMessage, error) {
	const headerLength, majorVersion, requestPrefix = 8, 3, 1234
	packet := make([]byte, headerLength)
	if _, err := io.ReadFull(conn, packet); err != nil {
		return nil, err
	}
	length, version := binary.BigEndian.Uint32(packet), binary.BigEndian.Uint32(packet[4:])
	if length < headerLength || length > maxLoginMessage {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "invalid length of startup packet")
	}
	packet = append(packet, make([]byte, length-headerLength)...)
	if _, err := io.ReadFull(conn, packet[headerLength:]); err != nil {
		return nil, err
	}
	switch version >> 16 {
	case majorVersion:
		binary.BigEndian.PutUint32(packet[4:], pgproto3.ProtocolVersion30)
	case requestPrefix:
	default:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.2",
			version>>16, uint16(version))
	}
	message, err := pgproto3.NewBackend(bytes.NewReader(packet), io.Discard).ReceiveStartupMessage()
	if startup, ok := message.(*pgproto3.StartupMessage); ok {
		startup.ProtocolVersion = version
	}
	return message, receiveError(err)
}

func (c *client) answerEncryption(accept bool) error {
	if !accept {
		_, err := c.conn.Write([]byte{'N'})
		return err
	}
	if _, err := c.conn.Write([]byte{'S'}); err != nil {
		return err
	}
	conn := tls.Server(c.conn, c.server.offered)
	c.conn, c.secure = conn, true
	return conn.Handshake()
}

func (c *client) declineExtensions(startup *pgproto3.StartupMessage) {
	var declined []string
	for name := range startup.Parameters {
		if strings.HasPrefix(name, protocolOption) {
			declined = append(declined, name)
			delete(startup.Parameters, name)
		}
	}
	if declined != nil || startup.ProtocolVersion > pgproto3.ProtocolVersion32 {
		version := min(startup.ProtocolVersion, pgproto3.ProtocolVersion32)
		c.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: version, UnrecognizedOptions: declined})
	}
}

func (c *client) openSession(user string, parameters map[string]string) error {
	assignments, err := startupSettings(parameters)
	if err != nil {
		return err
	}
	// It is rounded up, since a short timeout must not become zero, which means none.
	idleMillis := (c.server.IdleTimeout + time.Millisecond - 1).Milliseconds()
	idleLimit := session.Assignment{Name: "idle_in_transaction_session_timeout", Value: strconv.FormatInt(idleMillis, 10)}
	address, _ := netip.ParseAddrPort(c.conn.RemoteAddr().String()) // a Unix socket has none
	c.session, err = c.server.db.NewSession(session.Options{
		Files:     c.server.files,
		CopyIn:    c.startCopyIn,
		CopyOut:   c.startCopyOut,
		Notice:    c.sendNotice,
		User:      user,
		Database:  parameters["database"],
		Address:   address,
		Terminate: func() { c.hangUp(errShutdown) },
		ReadOnly:  c.server.ReadOnly,
		Settings:  slices.Insert(assignments, 0, idleLimit),
	})
	return err
}

// startupSettings returns the settings among the parameters of a start-up message.
func startupSettings(parameters map[string]string) ([]session.Assignment, error) {
	assignments, err := parseOptions(parameters["options"])
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		switch name {
		case "user", "database", "options":
		case "replication":
			if wanted, err := settings.ParseBool(name, parameters[name]); wanted || err != nil {
				return nil, sqlerr.Unsupported("replication")
			}
		default:
			assignments = append(assignments, session.Assignment{Name: name, Value: parameters[name]})
		}
	}
	return assignments, nil
}

// parseOptions reads the start-up parameter "options", which holds settings as -c name=value or --name=value.
func parseOptions(text string) ([]session.Assignment, error) {
	// A start-up message has no NUL inside a value, so one can stand for an escaped space.
	words := strings.Fields(strings.NewReplacer(`\\`, `\`, `\ `, "\x00").Replace(text))
	var assignments []session.Assignment
	for _, word := range words {
		if word == "-c" {
			continue
		}
		word = strings.ReplaceAll(word, "\x00", " ")
		name, value, found := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-c"), "--"), "=")
		if !found {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid startup option %q", word).WithHint("Write -c name=value.")
		}
		assignments = append(assignments, session.Assignment{Name: strings.ReplaceAll(name, "-", "_"), Value: value})
	}
	return assignments, nil
}
