//go:build unix

package console

import "os/exec"

// interactiveShell is the command line that starts the user's own shell.
const interactiveShell = `exec "${SHELL:-sh}"`

// SystemCommand runs a command line that the user gave, with any files as further arguments.
func SystemCommand(line string, files ...string) *exec.Cmd {
	if len(files) > 0 {
		line += ` "$@"`
	}
	return exec.Command("sh", append([]string{"-c", line, "sh"}, files...)...)
}
