//go:build unix

package vfs

import (
	"io/fs"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDirectoryThatCannotBeSyncedIsNoFailure(t *testing.T) {
	require.NoError(t, unlessUnsupported(&fs.PathError{Op: "sync", Err: syscall.EINVAL}))
	require.Error(t, unlessUnsupported(&fs.PathError{Op: "sync", Err: syscall.EIO}))
}
