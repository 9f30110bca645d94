package server

import (
	"cmp"
	"crypto/tls"
	"errors"
	"log/slog"
	"time"
)

// The limits that hold unless Options say otherwise.
const (
	DefaultMaxConnections = 100
	DefaultMaxMessageSize = 64 << 20
	DefaultStartupTimeout = 10 * time.Second
	DefaultIdleTimeout    = 5 * time.Minute
)

// Options tell how to serve. Only the password is required.
type Options struct {
	// Password is checked with SCRAM-SHA-256, so it never crosses the network.
	Password string
	// ReadOnly keeps clients from changing anything but their own temporary tables, whatever they SET.
	ReadOnly bool
	// TLS, if set, must be used by every client. Without it, a listener that other machines can reach
	// offers TLS with a certificate of its own making, which clients are free to decline.
	TLS *tls.Config
	// AllowFiles is the one folder whose files clients may read and write. Without it they reach no file.
	AllowFiles string
	// Log hears of connections that were refused or broken off. Without it nothing is logged.
	Log *slog.Logger

	MaxConnections int           // clients that are logged in at once
	MaxMessageSize int           // bytes in one message of a client
	StartupTimeout time.Duration // the time that a client has to log in
	// IdleTimeout is where each client's idle_in_transaction_session_timeout starts, since an idle transaction
	// may be keeping every writer waiting. A negative one is no limit.
	IdleTimeout time.Duration
}

func (o Options) withDefaults() (Options, error) {
	if o.Password == "" {
		return o, errors.New("the server's password is empty")
	}
	if o.MaxConnections < 0 || o.MaxMessageSize < 0 || o.StartupTimeout < 0 {
		return o, errors.New("the server's MaxConnections, MaxMessageSize and StartupTimeout must not be negative")
	}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.MaxConnections = cmp.Or(o.MaxConnections, DefaultMaxConnections)
	o.MaxMessageSize = cmp.Or(o.MaxMessageSize, DefaultMaxMessageSize)
	o.StartupTimeout = cmp.Or(o.StartupTimeout, DefaultStartupTimeout)
	o.IdleTimeout = max(cmp.Or(o.IdleTimeout, DefaultIdleTimeout), 0)
	return o, nil
}
