package server

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"database/sql"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
)

const (
	// spareConnections is how many sockets beyond MaxConnections may be starting up. For one more, the oldest is dropped:
	// a real client logs in within moments, so sockets that say nothing cannot keep it out.
	spareConnections = 256
	// farewellTimeout is how long a client has to take the last message of its connection.
	farewellTimeout = time.Second
	// acceptPause is the wait after a failed accept, which usually means that file descriptors ran out.
	acceptPause = 10 * time.Millisecond
)

var errShutdown = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")

type server struct {
	Options
	db      *session.Database
	auth    *authenticator
	files   fileio.Access
	offered *tls.Config // nil if clients cannot have TLS

	mu       sync.Mutex
	starting []*client // oldest first
	clients  map[uint32]*client
}

// Serve answers the clients of listener until ctx ends or the listener is closed. Then it rolls back open transactions,
// tells each client why, and returns nil once all have gone. It always closes the listener, and leaves db open.
func Serve(ctx context.Context, listener net.Listener, db *sql.DB, options Options) (err error) {
	defer func() { _ = listener.Close() }() // it may be closed already
	s := &server{files: fileio.Nowhere{}, clients: map[uint32]*client{}}
	if err := s.configure(options, listener.Addr()); err != nil {
		return err
	}
	s.db, err = databaseOf(ctx, db)
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	if options.AllowFiles != "" {
		folder, err := fileio.OpenFolder(options.AllowFiles)
		if err != nil {
			return err
		}
		defer func() { _ = folder.Close() }() // it holds no data
		s.files = folder
	}
	s.accept(ctx, listener)
	return nil
}

func (s *server) configure(options Options, address net.Addr) (err error) {
	s.Options, err = options.withDefaults()
	if err != nil {
		return err
	}
	s.offered = s.TLS
	if s.offered == nil && isReachable(address) {
		s.offered, err = selfSigned()
		if err != nil {
			return err
		}
	}
	s.auth, err = newAuthenticator(s.Password, s.offered)
	return err
}

// databaseOf borrows a connection to learn which database is behind it.
func databaseOf(ctx context.Context, db *sql.DB) (database *session.Database, err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	err = conn.Raw(func(raw any) error {
		own, ok := raw.(interface{ Database() *session.Database })
		if !ok {
			return errors.New("the server needs a sql.DB that was opened with minidb's own driver")
		}
		database = own.Database()
		return nil
	})
	return database, errors.Join(err, conn.Close())
}

func (s *server) accept(ctx context.Context, listener net.Listener) {
	var connections sync.WaitGroup
	defer connections.Wait()
	serving, stop := context.WithCancelCause(context.Background())
	defer stop(errShutdown)
	defer context.AfterFunc(ctx, func() {
		stop(errShutdown)
		_ = listener.Close() // Accept reports it
	})()
	for serving.Err() == nil {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			c := newClient(serving, s, conn)
			s.greet(c)
			connections.Go(c.serve)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			s.Log.Warn("could not accept a connection", "error", err)
			s.dropOldest(0)
			time.Sleep(acceptPause)
		}
	}
}

// greet counts a client that has yet to log in.
func (s *server) greet(c *client) {
	s.dropOldest(s.MaxConnections + spareConnections)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.starting = append(s.starting, c)
}

// dropOldest hangs up on the client that has been logging in the longest, if more than so many are.
func (s *server) dropOldest(allowed int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.starting) > allowed {
		s.starting[0].hangUp(nil)
		s.starting = slices.Delete(s.starting, 0, 1)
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
	c.key = pgproto3.BackendKeyData{ProcessID: uint32(c.session.ID()), SecretKey: make([]byte, keyLength)}
	_, _ = rand.Read(c.key.SecretKey) // never fails
	s.clients[c.key.ProcessID] = c
	s.stopWaitingFor(c)
	return nil
}

func (s *server) dismiss(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.clients, c.key.ProcessID)
	s.stopWaitingFor(c)
}

func (s *server) stopWaitingFor(c *client) {
	s.starting = slices.DeleteFunc(s.starting, func(other *client) bool { return other == c })
}

func (s *server) cancel(request *pgproto3.CancelRequest) {
	s.mu.Lock()
	c := s.clients[request.ProcessID]
	s.mu.Unlock()
	if c != nil && subtle.ConstantTimeCompare(c.key.SecretKey, request.SecretKey) == 1 {
		c.cancelStatement()
	}
}
