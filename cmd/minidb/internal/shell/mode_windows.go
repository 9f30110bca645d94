package shell

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

const defaultEditor = "notepad"

// mode is how the console treats its input.
type mode uint32

func currentMode() (mode, error) {
	var m uint32
	err := windows.GetConsoleMode(windows.Stdin, &m)
	return mode(m), err
}

// raw returns m with input unedited and unechoed, and keys such as the arrows as a terminal sends them.
// With signals, Ctrl-C interrupts; without, it is a key.
func (m mode) raw(signals bool) mode {
	m &^= windows.ENABLE_ECHO_INPUT | windows.ENABLE_LINE_INPUT | windows.ENABLE_PROCESSED_INPUT
	if signals {
		m |= windows.ENABLE_PROCESSED_INPUT
	}
	return m | windows.ENABLE_VIRTUAL_TERMINAL_INPUT
}

func (m mode) apply() error { return windows.SetConsoleMode(windows.Stdin, uint32(m)) }

// unlessHungUp has nothing to drop: closing a console ends its processes.
func unlessHungUp(err error) error { return err }

// screenSize asks whichever output is the console, since its input has no size.
func screenSize() (width, height int, err error) {
	if term.IsTerminal(int(windows.Stdout)) {
		return term.GetSize(int(windows.Stdout))
	}
	return term.GetSize(int(windows.Stderr))
}

func suspend() error { return errors.ErrUnsupported }

// systemCommand runs a command line that the user gave, with any files as further arguments.
// cmd.exe has its own rules for quotes. The names pass through the environment, so that it finds no syntax in them.
func systemCommand(line string, files ...string) *exec.Cmd {
	command := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	for i, file := range files {
		variable := "MINIDB_FILE" + strconv.Itoa(i)
		command.Env = append(command.Environ(), variable+"="+file)
		line += ` "%` + variable + `%"`
	}
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return command
}

// couldNotRun reports whether an exit status is cmd.exe's own, for a program that it cannot find.
func couldNotRun(status int) bool { return status == 9009 }
