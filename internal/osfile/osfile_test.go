package osfile

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTempLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	requireEmpty := func() {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, entries)
	}
	file, err := Temp(dir)
	require.NoError(t, err)
	if runtime.GOOS != "windows" {
		requireEmpty()
	}
	require.NoError(t, file.Close())
	requireEmpty()
}

func TestFileCanBeRenamedWhileItIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.log")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	file, err := Open(path, os.O_RDONLY, 0)
	require.NoError(t, err)
	require.NoError(t, os.Rename(path, path+".1"))
	require.NoError(t, file.Close())
}
