package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/server"
	"github.com/minidb/minidb/tests/dbtest"
)

func TestWrongPassword(t *testing.T) {
	f := serve(t)
	for _, wrong := range []string{"password=wrong", "password=''"} {
		_, err := f.tryConnect(wrong)
		f.hasCode(err, "28P01")
	}
	assert.Equal(t, 1, f.count(f.connect(), "(SELECT 1 WHERE current_user = 'ada')"))
}

// withTLS makes a certificate for the loopback address, and returns the file that clients trust it by.
func withTLS(t *testing.T) (edit func(*server.Options), rootFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "127.0.0.1"
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	rootFile = filepath.Join(t.TempDir(), "root.pem")
	require.NoError(t, os.WriteFile(rootFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	return func(c *server.Options) {
		c.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}}}
	}, rootFile
}

func TestTLS(t *testing.T) {
	edit, rootFile := withTLS(t)
	f := serve(t, edit)
	_, err := f.tryConnect("sslmode=disable")
	f.hasCode(err, "28000")
	for _, binding := range []string{"disable", "require"} {
		conn, err := f.tryConnect("sslmode=verify-full sslrootcert=" + rootFile + " channel_binding=" + binding)
		require.NoError(t, err)
		assert.Equal(t, 100_000, f.count(conn, "generate_series(1, 100000)"))
	}
	_, err = serve(t).tryConnect("sslmode=require")
	assert.ErrorContains(t, err, "refused TLS")
}

func TestFiles(t *testing.T) {
	outside := t.TempDir()
	inside, secret := filepath.Join(outside, "shared"), filepath.Join(outside, "secret.csv")
	require.NoError(t, os.Mkdir(inside, 0o700))
	require.NoError(t, os.WriteFile(secret, []byte("n\n1\n"), 0o600))
	require.NoError(t, os.Symlink(secret, filepath.Join(inside, "link.csv")))
	require.NoError(t, os.Symlink(outside, filepath.Join(inside, "up")))

	confined, closed := serve(t, func(c *server.Options) { c.AllowFiles = inside }), serve(t)
	for f, paths := range map[*fixture][]string{confined: {secret, "../secret.csv", "link.csv", "up/secret.csv"}, closed: {secret}} {
		conn := f.connect()
		f.exec(conn, "CREATE TABLE t AS SELECT 2 AS n")
		for _, path := range paths {
			for _, sql := range []string{"SELECT * FROM '%'", "SELECT * FROM read_lines('%')", "COPY t FROM '%'", "COPY t TO '%'", "VACUUM INTO '%'"} {
				f.refuses(conn, "42501", strings.Replace(sql, "%", path, 1))
			}
		}
	}
	contents, err := os.ReadFile(secret)
	require.NoError(t, err)
	assert.Equal(t, "n\n1\n", string(contents))

	conn := confined.connect()
	confined.exec(conn, "COPY t TO 'out.csv' (HEADER)")
	assert.Equal(t, 1, confined.count(conn, "'out.csv' WHERE n = 2"))
	confined.exec(conn, "VACUUM INTO 'backup.db'")
	assert.FileExists(t, filepath.Join(inside, "backup.db"))
	confined.refuses(conn, "55006", "VACUUM INTO 'backup.db'")
}

func TestOversizedMessage(t *testing.T) {
	f := serve(t, func(c *server.Options) { c.MaxMessageSize = 1000 })
	assert.Equal(t, []string{"FATAL 54000", "closed"}, f.wire().ask(query("SELECT '"+strings.Repeat("x", 1000)+"'")))
	assert.Equal(t, 1, f.count(f.connect(), "(SELECT 1)"))
}

func TestMalformedMessage(t *testing.T) {
	f := serve(t)
	for _, bytes := range []string{"?\x00\x00\x00\x04", "B\x00\x00\x00\x05x", "Q\x00\x00\x00\x01"} {
		w := f.wire()
		_, err := io.WriteString(w.socket, bytes)
		require.NoError(t, err)
		assert.Equal(t, []string{"FATAL 08P01", "closed"}, w.answers(), "%q", bytes)
	}
	assert.Equal(t, 1, f.count(f.connect(), "(SELECT 1)"))
}

func TestConnectionLimit(t *testing.T) {
	f := serve(t, func(c *server.Options) { c.MaxConnections = 1 })
	first := f.wire()
	_, err := f.tryConnect("")
	f.hasCode(err, "53300")
	assert.Equal(t, []string{"closed"}, first.ask(&pgproto3.Terminate{}))
	f.connect()
}

func TestSilentClientIsDropped(t *testing.T) {
	f := serve(t, func(c *server.Options) { c.StartupTimeout = 20 * time.Millisecond })
	socket, err := net.Dial("tcp", f.address)
	require.NoError(t, err)
	_, err = socket.Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.EOF)
	assert.NoError(t, socket.Close())
}

func TestSilentSocketsKeepNobodyOut(t *testing.T) {
	f := serve(t, func(o *server.Options) { o.MaxConnections = 2 })
	var silent []net.Conn
	for range 300 {
		socket, err := net.Dial("tcp", f.address)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, socket.Close()) })
		silent = append(silent, socket)
	}
	assert.Equal(t, 1, f.count(f.connect(), "(SELECT 1)"))
	_, err := silent[0].Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.EOF, "the oldest made room")
}

// publicListener listens on loopback, but claims an address that other machines could reach.
type publicListener struct{ net.Listener }

func (publicListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero} }

func TestReachableServerOffersItsOwnCertificate(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	f := serveOn(t, publicListener{listener}, listener.Addr().String())
	for parameters, encrypted := range map[string]bool{
		"sslmode=prefer": true, "sslmode=require channel_binding=require": true, "sslmode=disable": false,
	} {
		conn, err := f.tryConnect(parameters)
		require.NoError(t, err, parameters)
		_, isTLS := conn.PgConn().Conn().(*tls.Conn)
		assert.Equal(t, encrypted, isTLS, parameters)
	}
}

func TestAbandonedTransactionIsRolledBack(t *testing.T) {
	f := serve(t)
	other := f.connect()
	f.exec(other, "CREATE TABLE t (n integer)")
	for name, abandon := range map[string]func(*wire){
		"closes": func(w *wire) { require.NoError(t, w.socket.Close()) },
		"closes during a statement": func(w *wire) {
			w.send(query("SELECT pg_sleep(3600)"))
			require.NoError(t, w.socket.Close())
		},
		"says goodbye during a statement": func(w *wire) {
			w.ask(query("SELECT 1"), query("SELECT pg_sleep(3600)"))
			w.send(&pgproto3.Terminate{})
			require.NoError(t, w.socket.Close())
		},
		"closes during COPY": func(w *wire) {
			w.ask(query("COPY t FROM STDIN"))
			w.send(&pgproto3.CopyData{Data: []byte("5\n")})
			require.NoError(t, w.socket.Close())
		},
		"idles during COPY": func(w *wire) {
			w.ask(query("SET idle_in_transaction_session_timeout = 120; COPY t FROM STDIN"))
			assert.Equal(t, []string{"FATAL 25P03", "closed"}, w.ask(&pgproto3.CopyData{Data: []byte("5\n")}))
		},
		"idles": func(w *wire) {
			w.ask(query("SET idle_in_transaction_session_timeout = 20"))
			assert.Equal(t, []string{"FATAL 25P03", "closed"}, w.answers())
		},
		"stops reading": func(w *wire) {
			w.send(query("SET idle_in_transaction_session_timeout = 20; SELECT repeat('x', 1000) FROM generate_series(1, 1000000000)"))
		},
	} {
		w := f.wire()
		w.ask(query("BEGIN; INSERT INTO t VALUES (1)"))
		abandon(w)
		// This waits for the abandoned transaction to let go.
		assert.Equal(t, "DELETE 0", f.exec(other, "DELETE FROM t"), name)
	}
}

func TestShutdown(t *testing.T) {
	f := serve(t)
	writer, sleeper := f.wire(), f.wire()
	writer.ask(query("BEGIN; CREATE TABLE t (n integer)"))
	sleeper.send(query("SELECT pg_sleep(3600)"))
	starting, err := net.Dial("tcp", f.address)
	require.NoError(t, err)
	f.stop()
	assert.Equal(t, []string{"FATAL 57P01", "closed"}, writer.answers())
	assert.Subset(t, []string{"RowDescription", "FATAL 57P01", "closed"}, sleeper.answers())
	assert.NoError(t, starting.Close())

	assert.Zero(t, dbtest.One[int](t, f.db, "SELECT count(*) FROM pg_tables"))
}
