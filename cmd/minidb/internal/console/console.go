// Package console runs scripts of statements and backslash commands on a session, and prints what they give.
// The command line, the shell and the regression tests all go through it. It is not supported API.
package console

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
)

// Stream is standard output or standard error.
type Stream struct {
	io.Writer
	Terminal bool
	Color    bool
	Width    int // of the terminal when the program began, or zero
}

// Options set a console up.
type Options struct {
	Stdin          io.Reader // the data of a COPY FROM STDIN that is not part of a script
	Stdout, Stderr Stream
	Look           render.Options
	Quiet          bool      // no command tags or confirmations
	KeepGoing      bool      // a script carries on after an error
	Echo           bool      // a script's lines are printed as they are read
	Variables      Variables // those that the console begins with
	// Screen is set if a person is watching.
	Screen Screen
	// Remote is set if queries run on another engine.
	Remote session.Remote
}

// Screen is what an interactive terminal adds to a console.
type Screen interface {
	// Size returns the columns and lines.
	Size() (width, height int)
	// Page returns a writer for output that may not fit. Once the reader has seen enough, it gives ErrSeenEnough.
	Page() io.WriteCloser
	// ShowProgress shows how far a statement has come, until stop is called.
	ShowProgress(fraction func() float64) (stop func())
	// Run gives the terminal to a program until that ends.
	Run(program *exec.Cmd) error
	// Edit runs an editor on a file or, if path is empty, on text. It returns the outcome.
	Edit(path, text string) (string, error)
}

var (
	// ErrQuit reports \q.
	ErrQuit = errors.New("quit")
	// ErrStopped reports a script that was stopped by an error, which has been printed, or by an interrupt.
	ErrStopped = errors.New("stopped by an error")
	// ErrSeenEnough is how a Screen declines the rest of some output.
	ErrSeenEnough = errors.New("the reader has seen enough")
)

// OutputError reports that standard output cannot be written, which ends any script.
type OutputError struct{ Err error }

func (e *OutputError) Error() string { return "could not write output: " + e.Err.Error() }

// Unwrap returns the system's error.
func (e *OutputError) Unwrap() error { return e.Err }

// Console is one client of a database. It serves one goroutine.
type Console struct {
	options Options
	session *session.Session

	look       render.Options
	variables  Variables
	timing     bool
	watching   bool     // so results are not paged
	redirected *os.File // by \o
	failed     bool

	script    *Script // the one being run
	depth     int     // of \i
	lastQuery string
	kept      keptResult
	copy      copyState
	// stopProgress takes the progress bar off the screen; it may be called many times.
	stopProgress func()
}

// New starts a session on db.
func New(db *session.Database, options Options) (*Console, error) {
	c := &Console{options: options, look: options.Look, variables: Variables{}, stopProgress: func() {}}
	maps.Copy(c.variables, options.Variables)
	var err error
	c.session, err = db.NewSession(session.Options{CopyIn: c.copyIn, CopyOut: c.copyOut, Notice: c.notice, Remote: options.Remote})
	return c, err
}

// Close ends the session.
func (c *Console) Close() error { return errors.Join(c.endRedirection(), c.session.Close()) }

// Session returns the console's session.
func (c *Console) Session() *session.Session { return c.session }

// Failed reports whether any statement or command has failed.
func (c *Console) Failed() bool { return c.failed }

// Report prints the error of a statement or command.
func (c *Console) Report(err error, sql string) {
	c.failed = true
	c.warn(render.Error(sqlerr.From(err), sql, c.options.Stderr.Color))
}

func (c *Console) notice(notice session.Notice) {
	c.stopProgress()
	c.warn(render.Notice(notice.Severity, notice.Error, c.options.Stderr.Color))
}

// warn writes to standard error, whose own failure has nowhere to be reported.
func (c *Console) warn(text string) { _, _ = io.WriteString(c.options.Stderr, text) }

// say prints a line on standard output, even while results are redirected.
func (c *Console) say(format string, args ...any) error {
	_, err := fmt.Fprintf(checked{c.options.Stdout}, format+"\n", args...)
	return err
}

// confirm says what a command has done, unless the console is quiet.
func (c *Console) confirm(format string, args ...any) error {
	if c.options.Quiet {
		return nil
	}
	return c.say(format, args...)
}

// checked marks the errors of standard output.
type checked struct{ io.Writer }

func (w checked) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	if err != nil && !errors.Is(err, ErrSeenEnough) {
		err = &OutputError{Err: err}
	}
	return n, err
}
