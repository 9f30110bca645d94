package console

import (
	"cmp"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// interactiveShell is the command line that starts the user's own shell.
const interactiveShell = `"%ComSpec%"`

// SystemCommand runs a command line that the user gave, with any files as further arguments.
// cmd.exe has its own rules for quotes. The names pass through the environment, so that it finds no syntax in them.
func SystemCommand(line string, files ...string) *exec.Cmd {
	command := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	for i, file := range files {
		variable := "MINIDB_FILE" + strconv.Itoa(i)
		command.Env = append(command.Environ(), variable+"="+file)
		line += ` "%` + variable + `%"`
	}
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return command
}
