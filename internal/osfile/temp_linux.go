package osfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// temp falls back on a name for the file systems that lack O_TMPFILE.
func temp(dir string) (*os.File, error) {
	if file, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o600); err == nil {
		return file, nil
	}
	return createAndUnlink(dir)
}
