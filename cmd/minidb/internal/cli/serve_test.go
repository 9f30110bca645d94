//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
)

// startServer returns what the server has announced by the time that it listens, and a way to stop it.
func startServer(t *testing.T, args ...string) (announced map[string]string, terminate func() int) {
	reader, writer := io.Pipe()
	status := make(chan int, 1)
	go func() {
		p := process{stdout: console.Stream{Writer: writer}, stderr: console.Stream{Writer: io.Discard}}
		status <- p.main(t.Context(), append([]string{"serve", "--listen", "127.0.0.1:0"}, args...))
		assert.NoError(t, writer.Close())
	}()
	announced = map[string]string{}
	for lines := bufio.NewScanner(reader); announced["listening"] == ""; {
		require.True(t, lines.Scan())
		words := strings.Fields(lines.Text())
		announced[words[0]] = words[len(words)-1]
	}
	return announced, func() int {
		require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
		return <-status
	}
}

func dial(t *testing.T, address, password string) (*pgx.Conn, error) {
	return pgx.Connect(t.Context(), "postgres://ada:"+password+"@"+address+"/any?sslmode=disable")
}

func TestServeUntilTerminated(t *testing.T) {
	t.Setenv(passwordVariable, "")
	path := filepath.Join(t.TempDir(), "shop.db")
	announced, terminate := startServer(t, path)
	conn, err := dial(t, announced["listening"], announced["password:"])
	require.NoError(t, err)
	var idleLimit string
	require.NoError(t, conn.QueryRow(t.Context(), "SHOW idle_in_transaction_session_timeout").Scan(&idleLimit))
	assert.Equal(t, "5min", idleLimit)
	_, err = conn.Exec(t.Context(), "CREATE TABLE t AS SELECT 1; COMMIT; BEGIN; INSERT INTO t VALUES (2)")
	require.NoError(t, err)

	assert.Equal(t, exitSuccess, terminate())
	assert.ErrorContains(t, conn.Ping(t.Context()), "57P01")
	assert.Equal(t, outcome{stdout: "1\n"}, minidb(t, "TABLE t", path, "-t", "--csv"))
}

func TestServeWithAGivenPassword(t *testing.T) {
	t.Setenv(passwordVariable, "from-variable")
	file := writeFile(t, filepath.Join(t.TempDir(), "password"), "\ufefffrom-file\r\nmore\r\n")
	for password, args := range map[string][]string{"from-variable": nil, "from-file": {"--password-file", file}} {
		announced, terminate := startServer(t, args...)
		assert.NotContains(t, announced, "password:")
		conn, err := dial(t, announced["listening"], password)
		require.NoError(t, err)
		assert.NoError(t, conn.Close(t.Context()))
		assert.Equal(t, exitSuccess, terminate())
	}
}

func TestServeRefusesBadFlags(t *testing.T) {
	dir := t.TempDir()
	empty := writeFile(t, filepath.Join(dir, "empty"), "\n")
	for flags, status := range map[string]int{
		"a.db b.db":                                   exitUsage,
		"--password secret":                           exitUsage,
		"--tls-cert " + empty:                         exitUsage,
		"--max-connections 0":                         exitUsage,
		"--max-message-size 2000":                     exitUsage,
		"--password-file " + empty:                    exitFailure,
		"--tls-cert " + empty + " --tls-key " + empty: exitFailure,
		"--allow-files " + filepath.Join(dir, "none"): exitFailure,
	} {
		got := minidb(t, "", strings.Fields("serve --listen 127.0.0.1:0 "+flags)...)
		assert.Equal(t, status, got.status, flags)
		assert.NotEmpty(t, got.stderr, flags)
	}
}
