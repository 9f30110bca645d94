package shell

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/chzyer/readline"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	markPastes   = "\x1b[?2004h"
	unmarkPastes = "\x1b[?2004l"
	clearLine    = "\r\x1b[K"
)

// terminal is the shell's console.Screen, and sets the terminal's modes.
//
// Echo and the kernel's line editing stay off while a statement runs. Otherwise the rest of a paste
// would be shown twice, and its long lines cut.
type terminal struct {
	stdout   console.Stream
	out      io.Writer // for prompts: standard error if standard output is redirected
	original mode
	dumb     bool // knows no escape sequences
}

func openTerminal(options console.Options) (*terminal, error) {
	original, err := currentMode()
	if err != nil {
		return nil, fmt.Errorf("could not read the terminal's mode: %w", err)
	}
	t := &terminal{stdout: options.Stdout, out: options.Stdout, original: original, dumb: os.Getenv("TERM") == "dumb"}
	if !options.Stdout.Terminal {
		t.out = options.Stderr
	}
	return t, t.setMode(true)
}

// setMode takes input unedited and unechoed. With signals, Ctrl-C interrupts; without, it is a key.
func (t *terminal) setMode(signals bool) error { return t.original.raw(signals).apply() }

// restore gives the terminal back as it was, if it is still there.
func (t *terminal) restore() error { return unlessHungUp(t.original.apply()) }

func (t *terminal) beginEditing() error {
	t.control(markPastes)
	return t.setMode(false)
}

func (t *terminal) endEditing() error {
	t.control(unmarkPastes)
	return unlessHungUp(t.setMode(true))
}

// interceptSuspend handles Ctrl-Z as a filter of readline's keys. readline itself would stop the parent process too,
// and wait for ever where there is no job control.
func (t *terminal) interceptSuspend(key rune) (rune, bool) {
	if key != readline.CharCtrlZ {
		return key, true
	}
	const signalDelay = 100 * time.Millisecond // another thread may take the signal
	t.control(unmarkPastes)
	err := errors.Join(t.restore(), suspend())
	time.Sleep(signalDelay)
	if err = errors.Join(err, t.beginEditing()); err != nil {
		t.show("could not suspend: " + err.Error() + "\n")
	}
	return readline.CharLineEnd, true // which draws the line again
}

// show prints text for the user's eyes alone. If the terminal has gone, the next read ends the shell.
func (t *terminal) show(text string) { _, _ = io.WriteString(t.out, text) }

func (t *terminal) control(sequence string) {
	if !t.dumb {
		t.show(sequence)
	}
}

// Size implements console.Screen.
func (t *terminal) Size() (width, height int) {
	width, height, err := screenSize()
	if err != nil || width == 0 || height == 0 {
		return 80, 24
	}
	return width, height
}

// ShowProgress implements console.Screen.
func (t *terminal) ShowProgress(fraction func() float64) (stop func()) {
	const delay, interval = time.Second, 100 * time.Millisecond
	began, stopping, stopped := time.Now(), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		var lost error // a fault here costs only the bar
		defer sqlerr.Recover(&lost)
		for wait := delay; ; wait = interval {
			select {
			case <-time.After(wait):
				width, _ := t.Size()
				t.control(clearLine + render.Truncate(progressBar(fraction(), time.Since(began)), width-1))
			case <-stopping:
				if wait != delay {
					t.control(clearLine)
				}
				return
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

// progressBar draws a fraction, or a moving block for a negative one, which stands for unknown.
func progressBar(fraction float64, elapsed time.Duration) string {
	const cells, block = 30, 3
	filled := int(min(fraction, 1) * cells)
	before, percent := 0, fmt.Sprintf("%3d%%", int(min(fraction, 1)*100))
	if !(fraction >= 0) {
		before, filled, percent = int(elapsed/(100*time.Millisecond))%(cells-block+1), block, ""
	}
	bar := strings.Repeat("░", before) + strings.Repeat("█", filled) + strings.Repeat("░", cells-before-filled)
	return fmt.Sprintf("%s %s %.1f s  Ctrl-C cancels", bar, percent, elapsed.Seconds())
}

// Run implements console.Screen.
func (t *terminal) Run(program *exec.Cmd) error {
	program.Stdin = os.Stdin
	return errors.Join(t.restore(), program.Run(), t.setMode(true))
}

// Edit implements console.Screen.
func (t *terminal) Edit(path, text string) (string, error) {
	if path == "" {
		file, err := os.CreateTemp("", "minidb-*.sql")
		if err != nil {
			return "", err
		}
		path = file.Name()
		defer func() { _ = os.Remove(path) }()
		_, err = file.WriteString(text + "\n")
		if err := errors.Join(err, file.Close()); err != nil {
			return "", err
		}
	}
	editor := console.SystemCommand(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), defaultEditor), path)
	editor.Stdout, editor.Stderr = os.Stdout, os.Stderr
	if err := t.Run(editor); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(path)
	return string(edited), err
}
