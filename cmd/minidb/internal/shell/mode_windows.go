package shell

import (
	"errors"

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

// couldNotRun reports whether an exit status is cmd.exe's own, for a program that it cannot find.
func couldNotRun(status int) bool { return status == 9009 }
