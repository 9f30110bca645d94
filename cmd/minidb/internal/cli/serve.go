package cli

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/server"
	"github.com/minidb/minidb/session"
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
	listen, passwordFile, certificate, key, folder string
	messageMegabytes                               int
	config                                         server.Config
}

func (s *serveFlags) declare(flags *flagSet) {
	flags.StringVar(&s.listen, "listen", "127.0.0.1:5432", "listen on `HOST:PORT`; port 0 picks a free one")
	flags.StringVar(&s.passwordFile, "password-file", "", "read the password from the first line of `FILE`")
	flags.StringVar(&s.certificate, "tls-cert", "", "require TLS, with the certificate in the PEM `FILE`")
	flags.StringVar(&s.key, "tls-key", "", "the certificate's private key, a PEM `FILE`")
	flags.StringVar(&s.folder, "allow-files", "", "let clients read and write the files under `DIR`")
	flags.IntVar(&s.config.MaxConnections, "max-connections", server.DefaultMaxConnections, "serve at most `N` clients at once")
	flags.IntVar(&s.messageMegabytes, "max-message-size", server.DefaultMaxMessage>>20, "refuse a message of more than `MB` megabytes")
	flags.DurationVar(&s.config.StartupTimeout, "startup-timeout", server.DefaultStartupTimeout, "the `TIME` that a client has to log in")
}

func (s *serveFlags) validate(flags *flagSet) error {
	switch {
	case flags.NArg() > 1:
		return usageErrorf("serve takes at most one database file")
	case (s.certificate == "") != (s.key == ""):
		return usageErrorf("--tls-cert and --tls-key go together")
	case s.config.MaxConnections < 1:
		return usageErrorf("--max-connections must be at least 1")
	case s.config.StartupTimeout <= 0:
		return usageErrorf("--startup-timeout must be positive")
	case s.messageMegabytes < 1 || s.messageMegabytes > largestMessage:
		return usageErrorf("--max-message-size must be from 1 to %d", largestMessage)
	}
	s.config.MaxMessage = s.messageMegabytes << 20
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
	if s.folder != "" {
		folder, err := fileio.OpenFolder(s.folder)
		if err != nil {
			return err
		}
		defer func() { _ = folder.Close() }() // it holds no data
		s.config.Files = folder
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // Serve closes it first, if it is reached
	db, err := session.Open(flags.Arg(0), values)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := p.announce(listener.Addr(), s.config, invented); err != nil {
		return err
	}
	s.config.Log = slog.New(slog.NewTextHandler(p.stderr, nil))
	return server.Serve(ctx, listener, db, s.config)
}

// loadSecrets reads the certificate and the password. It reports whether it had to invent a password.
func (s *serveFlags) loadSecrets() (invented bool, err error) {
	if s.certificate != "" {
		pair, err := tls.LoadX509KeyPair(s.certificate, s.key)
		if err != nil {
			return false, fmt.Errorf("could not load the TLS certificate: %w", err)
		}
		s.config.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	if s.passwordFile == "" {
		if s.config.Password = os.Getenv(passwordVariable); s.config.Password == "" {
			s.config.Password, invented = rand.Text(), true
		}
		return invented, nil
	}
	contents, err := os.ReadFile(s.passwordFile)
	if err != nil {
		return false, fmt.Errorf("could not read the password: %w", err)
	}
	line, _, _ := strings.Cut(strings.TrimPrefix(string(contents), "\uFEFF"), "\n")
	if s.config.Password = strings.TrimSuffix(line, "\r"); s.config.Password == "" {
		return false, fmt.Errorf("the first line of %s holds no password", s.passwordFile)
	}
	return false, nil
}

func (p process) announce(address net.Addr, config server.Config, invented bool) error {
	if tcp, ok := address.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() && config.TLS == nil {
		p.warn("minidb: other machines can connect, and without --tls-cert queries and results travel unencrypted\n")
	}
	if invented {
		if err := p.printf("password: %s\n", config.Password); err != nil {
			return err
		}
	}
	return p.printf("listening on %s\n", address)
}
