//go:build unix

package shell

import (
	"errors"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const defaultEditor = "vi"

// mode is how the terminal treats its input.
type mode unix.Termios

func currentMode() (mode, error) {
	termios, err := unix.IoctlGetTermios(unix.Stdin, getTermios)
	if err != nil {
		return mode{}, err
	}
	return mode(*termios), nil
}

// raw returns m with input unedited and unechoed. With signals, Ctrl-C interrupts; without, it is a key.
func (m mode) raw(signals bool) mode {
	m.Lflag &^= unix.ECHO | unix.ICANON | unix.IEXTEN
	m.Iflag &^= unix.ICRNL | unix.IXON
	m.Cc[unix.VMIN], m.Cc[unix.VTIME] = 1, 0
	if !signals {
		m.Lflag &^= unix.ISIG
	}
	return m
}

func (m mode) apply() error { return unix.IoctlSetTermios(unix.Stdin, setTermios, (*unix.Termios)(&m)) }

// unlessHungUp drops the error of a terminal that is no longer there.
func unlessHungUp(err error) error {
	if errors.Is(err, unix.EIO) {
		return nil
	}
	return err
}

func screenSize() (width, height int, err error) { return term.GetSize(unix.Stdin) }

// suspend stops the process group, as Ctrl-Z does.
func suspend() error { return unix.Kill(0, unix.SIGTSTP) }

// couldNotRun reports whether an exit status is the system shell's own, for a program that it cannot run or find.
func couldNotRun(status int) bool { return status == 126 || status == 127 }
