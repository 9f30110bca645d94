// Package shell is the interactive terminal: line editing, history, completion, the pager and the progress bar.
// Statements and commands are run by package console. It is not supported API.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/chzyer/readline"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
)

// Title is what the shell says of itself when it starts.
type Title struct {
	Version string
	Path    string // of the database; empty for a temporary one
}

type shell struct {
	console  *console.Console
	script   *console.Script
	terminal *terminal
	keyboard *keyboard
	editor   *editor
	entry    []string // the lines of the statement that is being typed
}

// Run runs the shell on the process's standard input, which must be a terminal, until the user leaves it.
func Run(ctx context.Context, db *session.Database, options console.Options, title Title) (err error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Between statements an interrupt has nothing to cancel, and must not end the process. Nor must a slip onto Ctrl-\.
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, syscall.SIGINT, syscall.SIGQUIT)
	defer signal.Stop(ignored)

	s := &shell{keyboard: newKeyboard(ctx, os.Stdin)}
	if s.terminal, err = openTerminal(options); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.terminal.restore()) }()
	options.Screen = s.terminal
	if s.console, err = console.New(db, options); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.console.Close()) }()
	s.script = s.console.NewScript(s.readData)
	s.editor, err = newEditor(s.keyboard, s.terminal, completer{session: s.console.Session(), script: s.script})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.editor.Close()) }()
	if !options.Quiet {
		s.greet(title)
	}
	s.editor.history = loadHistory(s.editor.Instance, s.terminal.show)
	return s.loop(ctx)
}

func (s *shell) greet(title Title) {
	database := "a temporary database"
	if title.Path != "" {
		database = render.Safe(title.Path)
	}
	s.terminal.show(fmt.Sprintf("minidb %s, on %s.\nType \\h pattern to begin, \\? for commands, or \\q to quit.\n\n", title.Version, database))
}

func (s *shell) loop(ctx context.Context) error {
	for {
		line, err := s.editor.readLine(s.prompt())
		switch {
		case ctx.Err() != nil || errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, readline.ErrInterrupt):
			s.script.Take()
			s.endEntry()
			continue
		case err != nil:
			return err
		}
		s.entry = append(s.entry, line)
		err = s.run(ctx, s.asCommand(line)+"\n")
		if errors.Is(err, console.ErrQuit) {
			return nil
		}
		if s.script.State() == '=' {
			s.endEntry()
		}
		if err != nil && !errors.Is(err, console.ErrStopped) {
			return err
		}
	}
}

// run runs what was typed, until Ctrl-C.
func (s *shell) run(ctx context.Context, text string) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT)
	defer stop()
	defer func() {
		if ctx.Err() != nil {
			s.keyboard.discard()
		}
	}()
	for line := range strings.Lines(text) {
		if err := s.script.Feed(ctx, line); err != nil {
			return err
		}
	}
	return nil
}

// asCommand understands the words that people try when they are lost.
func (s *shell) asCommand(line string) string {
	if s.script.State() == '=' {
		switch strings.ToLower(strings.Trim(line, "; \t")) {
		case "exit", "quit":
			return `\q`
		case "help":
			return `\h`
		}
	}
	return line
}

// prompt is psql's: minidb=> with what is open in place of the =, and * or ! for an open or failed transaction.
func (s *shell) prompt() string {
	transaction := map[session.Status]string{session.InTransaction: "*", session.Failed: "!"}
	return "minidb" + string(s.script.State()) + transaction[s.console.Session().Status()] + "> "
}

// readData reads a line for COPY FROM STDIN.
func (s *shell) readData() (string, error) {
	line, err := s.editor.readLine(">> ")
	if errors.Is(err, readline.ErrInterrupt) {
		return "", sqlerr.From(context.Canceled)
	}
	if err != nil {
		return "", err
	}
	return line + "\n", nil
}

func (s *shell) endEntry() {
	s.editor.history.add(strings.Join(s.entry, "\n"))
	s.entry = nil
}
