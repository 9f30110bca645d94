package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	driver "github.com/minidb/minidb"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/server"
)

const serveAbout = `Usage:
  minidb serve [flags] [DATABASE]

Serves one database to psql, pgbench and PostgreSQL's drivers, until SIGTERM or Ctrl-C.
Any user name and database name will do. The password comes from --password-file or from
MINIDB_PASSWORD; with neither, one is made and printed.
`

const serveExamples = `  minidb serve shop.db
  minidb serve shop.db --listen 0.0.0.0:5432 --tls-cert cert.pem --tls-key key.pem --allow-files data
`

const (
	passwordVariable = "MINIDB_PASSWORD"
	// largestMessage is the most that the protocol's clients will send, in megabytes.
	largestMessage = 1024
)

type serveFlags struct {
	listen, passwordFile, certificate, key string
	messageMegabytes                       int
	options                                server.Options
}

func (s *serveFlags) declare(flags *flagSet) {
	flags.StringVar(&s.listen, "listen", "127.0.0.1:5432", "listen on `HOST:PORT`; port 0 picks a free one")
	flags.StringVar(&s.passwordFile, "password-file", "", "read the password from the first line of `FILE`")
	flags.StringVar(&s.certificate, "tls-cert", "", "require TLS, with the certificate in the PEM `FILE`")
	flags.StringVar(&s.key, "tls-key", "", "the certificate's private key, a PEM `FILE`")
	flags.StringVar(&s.options.AllowFiles, "allow-files", "", "let clients read and write the files under `DIR`")
	flags.IntVar(&s.options.MaxConnections, "max-connections", server.DefaultMaxConnections, "serve at most `N` clients at once")
	flags.IntVar(&s.messageMegabytes, "max-message-size", server.DefaultMaxMessageSize>>20, "refuse a message of more than `MB` megabytes")
	flags.DurationVar(&s.options.StartupTimeout, "startup-timeout", server.DefaultStartupTimeout, "the `TIME` that a client has to log in")
}

func (s *serveFlags) validate(flags *flagSet) error {
	switch {
	case flags.NArg() > 1:
		return usageErrorf("serve takes at most one database file")
	case (s.certificate == "") != (s.key == ""):
		return usageErrorf("--tls-cert and --tls-key go together")
	case s.options.MaxConnections < 1:
		return usageErrorf("--max-connections must be at least 1")
	case s.options.StartupTimeout <= 0:
		return usageErrorf("--startup-timeout must be positive")
	case s.messageMegabytes < 1 || s.messageMegabytes > largestMessage:
		return usageErrorf("--max-message-size must be from 1 to %d", largestMessage)
	}
	s.options.MaxMessageSize = s.messageMegabytes << 20
	return nil
}

// serve runs the server until the process is told to stop.
func (p process) serve(ctx context.Context, args []string) (err error) {
	var s serveFlags
	flags := newFlagSet(serveAbout, serveExamples)
	s.declare(flags)
	// It comes first, so that a later --set overrides it.
	idleLimit := fmt.Sprintf("--set=idle_in_transaction_session_timeout=%d", server.DefaultIdleTimeout.Milliseconds())
	values, err := p.parse(flags, slices.Insert(args, 0, idleLimit))
	if err != nil {
		return err
	}
	if err := s.validate(flags); err != nil {
		return err
	}
	invented, err := s.loadSecrets()
	if err != nil {
		return err
	}
	if s.options.AllowFiles != "" {
		// A mistake should show before the server is announced.
		if info, err := os.Stat(s.options.AllowFiles); err != nil || !info.IsDir() {
			return fmt.Errorf("--allow-files %q is not a directory", s.options.AllowFiles)
		}
	}
	const noLimit = -1
	s.options.IdleTimeout = cmp.Or(values.IdleTimeout, noLimit)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // Serve closes it first, if it is reached
	db, err := openForServing(ctx, flags)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := p.announce(listener.Addr(), s.options, invented); err != nil {
		return err
	}
	s.options.Log = slog.New(slog.NewTextHandler(p.stderr, nil))
	return server.Serve(ctx, listener, db, s.options)
}

// openForServing opens the database as any program would. The settings have been checked.
func openForServing(ctx context.Context, flags *flagSet) (*sql.DB, error) {
	given := map[string]string{}
	for _, assignment := range flags.assignments {
		name, value, _ := strings.Cut(assignment, "=")
		given[strings.ToLower(strings.TrimSpace(name))] = value
	}
	connector, err := driver.NewConnector(flags.Arg(0), driver.Options{Settings: given})
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	// The program has no connections of its own to show in pg_stat_activity.
	db.SetMaxIdleConns(0)
	err = db.PingContext(ctx)
	if known, ok := errors.AsType[*driver.Error](err); ok {
		err = &sqlerr.Error{Code: sqlerr.Code(known.Code), Message: known.Message, Detail: known.Detail, Hint: known.Hint}
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// loadSecrets reads the certificate and the password. It reports whether it had to invent a password.
func (s *serveFlags) loadSecrets() (invented bool, err error) {
	if s.certificate != "" {
		pair, err := tls.LoadX509KeyPair(s.certificate, s.key)
		if err != nil {
			return false, fmt.Errorf("could not load the TLS certificate: %w", err)
		}
		s.options.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	if s.passwordFile == "" {
		s.options.Password = os.Getenv(passwordVariable)
		if s.options.Password == "" {
			s.options.Password, invented = rand.Text(), true
		}
		return invented, nil
	}
	contents, err := os.ReadFile(s.passwordFile)
	if err != nil {
		return false, fmt.Errorf("could not read the password: %w", err)
	}
	line, _, _ := strings.Cut(strings.TrimPrefix(string(contents), "\uFEFF"), "\n")
	s.options.Password = strings.TrimSuffix(line, "\r")
	if s.options.Password == "" {
		return false, fmt.Errorf("the first line of %s holds no password", s.passwordFile)
	}
	return false, nil
}

func (p process) announce(address net.Addr, options server.Options, invented bool) error {
	if tcp, ok := address.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() && options.TLS == nil {
		p.warn("minidb: other machines can connect; without --tls-cert, TLS is offered with a certificate that they cannot verify\n")
	}
	if invented {
		if err := p.printf("password: %s\n", options.Password); err != nil {
			return err
		}
	}
	return p.printf("listening on %s\n", address)
}
