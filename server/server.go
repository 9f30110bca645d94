// Package server serves a database over PostgreSQL's wire protocol. It is not supported API.
package server

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
)

// The limits that hold unless Config says otherwise.
const (
	DefaultMaxConnections = 100
	DefaultMaxMessage     = 64 << 20
	DefaultStartupTimeout = 10 * time.Second
	// DefaultIdleTimeout is for idle_in_transaction_session_timeout: an idle transaction may be keeping every writer waiting.
	DefaultIdleTimeout = 5 * time.Minute
)

const (
	// spareConnections is how many sockets beyond MaxConnections may be starting up. They let a full server
	// take cancel requests and explain a refusal; further clients wait in the kernel's queue.
	spareConnections = 64
	// farewellTimeout is how long a client has to take the last message of its connection.
	farewellTimeout = time.Second
	// acceptPause is the wait after a failed accept, which usually means that file descriptors ran out.
	acceptPause = 100 * time.Millisecond
)

var errShutdown = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")

// Config tells how to serve. All but TLS and Files are required.
type Config struct {
	Password string
	TLS      *tls.Config   // if set, every client must use it
	Files    fileio.Access // what clients may read and write; nil for nothing
	Log      *slog.Logger

	MaxConnections int
	MaxMessage     int // in bytes
	StartupTimeout time.Duration
}

type server struct {
	Config
	db   *session.Database
	auth *authenticator

	mu      sync.Mutex
	clients map[uint32]*client
	lastID  uint32
}

// Serve answers the clients of listener until ctx ends. Then it closes the listener, rolls back open transactions,
// tells each client why, and returns once all have gone. The database stays open.
func Serve(ctx context.Context, listener net.Listener, db *session.Database, config Config) error {
	auth, err := newAuthenticator(config.Password, config.TLS)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	if config.Files == nil {
		config.Files = fileio.Nowhere{}
	}
	s := &server{Config: config, db: db, auth: auth, clients: map[uint32]*client{}}

	var connections sync.WaitGroup
	defer connections.Wait()
	serving, stop := context.WithCancelCause(context.Background())
	defer stop(errShutdown)
	defer context.AfterFunc(ctx, func() {
		stop(errShutdown)
		_ = listener.Close() // Accept reports it
	})()

	sockets := make(chan struct{}, config.MaxConnections+spareConnections)
	for {
		sockets <- struct{}{}
		conn, err := listener.Accept()
		switch {
		case err == nil:
			connections.Go(func() {
				s.serve(serving, conn)
				<-sockets
			})
		case errors.Is(err, net.ErrClosed):
			return nil
		default:
			s.Log.Warn("could not accept a connection", "error", err)
			time.Sleep(acceptPause)
			<-sockets
		}
	}
}

func (s *server) serve(ctx context.Context, conn net.Conn) {
	c := newClient(ctx, s, conn)
	defer c.close()
	err := c.converse()
	if ctx.Err() != nil {
		err = errShutdown
	}
	if reason, ok := errors.AsType[*sqlerr.Error](err); ok {
		c.sayFarewell(reason)
		if reason != errShutdown {
			s.Log.Warn("connection closed", "client", conn.RemoteAddr().String(), "error", reason)
		}
	}
}

// admit counts a client that has logged in, and gives it the key with which its statements can be cancelled.
func (s *server) admit(c *client, keyLength int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.clients) >= s.MaxConnections {
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already").
			WithDetail("The server's --max-connections is %d.", s.MaxConnections)
	}
	s.lastID++
	c.key = pgproto3.BackendKeyData{ProcessID: s.lastID, SecretKey: make([]byte, keyLength)}
	_, _ = rand.Read(c.key.SecretKey) // never fails
	s.clients[c.key.ProcessID] = c
	return nil
}

func (s *server) dismiss(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.clients, c.key.ProcessID)
}

func (s *server) cancel(request *pgproto3.CancelRequest) {
	s.mu.Lock()
	c := s.clients[request.ProcessID]
	s.mu.Unlock()
	if c != nil && subtle.ConstantTimeCompare(c.key.SecretKey, request.SecretKey) == 1 {
		c.cancelStatement()
	}
}
