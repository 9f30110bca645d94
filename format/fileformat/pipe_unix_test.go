//go:build unix

package fileformat

import (
	"context"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/rowsource"
)

func TestPipeIsSpooled(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("pipe", 0o600))
	const count = 50_000
	go func() {
		assert.NoError(t, os.WriteFile("pipe", []byte("n,s\n"+strings.Repeat("1,"+strings.Repeat("x", 100)+"\n", count)+"1.5,y\n"), 0))
	}()
	relation, err := Open(t.Context(), env, "", []string{"pipe"}, nil)
	require.NoError(t, err)
	for range 2 {
		lines, err := rows(relation, rowsource.ScanRequest{Fields: []int{0}})
		require.NoError(t, err)
		require.Len(t, lines, count+1)
		assert.Equal(t, "1.5", lines[count])
	}
}

func TestSilentPipeCanBeCancelled(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("pipe", 0o600))
	writer, err := os.OpenFile("pipe", os.O_RDWR, 0)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	assert.Contains(t, show(Open(ctx, env, "", []string{"pipe"}, nil)), "57014")
	require.NoError(t, writer.Close())
}

func TestFollowPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("pipe", 0o600))
	writer, err := os.OpenFile("pipe", os.O_RDWR, 0)
	require.NoError(t, err)
	_, err = writer.WriteString("n,s\n1,a\n2,")
	require.NoError(t, err)
	_, err = Open(t.Context(), env, "read_csv", []string{"pipe"}, options("follow=true"))
	require.NoError(t, err, "describing a statement must not use up the first lines")

	f := follow(t, "read_csv", "pipe")
	f.expect("1|a")
	_, err = writer.WriteString("b")
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	f.expect("2|b")
	_, more, err := f.morsel()
	require.NoError(t, err)
	assert.False(t, more)
}
