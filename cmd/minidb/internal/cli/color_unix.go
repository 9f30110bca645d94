//go:build unix

package cli

import "os"

// enableEscapes has nothing to do, since a terminal always reads escape sequences.
func enableEscapes(*os.File) bool { return true }
