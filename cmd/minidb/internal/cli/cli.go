// Package cli is the minidb command: its flags, its subcommands and its exit status. It is not supported API.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/dbfile"
	"github.com/minidb/minidb/internal/osfile"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session/settings"
)

// The exit statuses. The last two are what a shell reports of a program that the signal killed.
const (
	exitSuccess     = 0
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 128 + int(syscall.SIGINT)
	exitClosedPipe  = 128 + int(syscall.SIGPIPE)
)

var (
	// errFailed reports a failure whose details have been printed.
	errFailed      = errors.New("failed")
	errInterrupted = errors.New("interrupted")
)

// usageError is a mistake in the command line.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// process is the program's standard streams.
type process struct {
	stdin          io.Reader
	stdout, stderr console.Stream
	interactive    bool // standard input is a terminal
}

// Main runs the command and returns its exit status.
func Main(args []string) int {
	// With a handler, a closed pipe is an error from Write, and the database is closed in good order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	p := process{stdin: os.Stdin, stdout: streamOf(os.Stdout), stderr: streamOf(os.Stderr)}
	p.interactive = term.IsTerminal(int(os.Stdin.Fd()))
	return p.main(context.Background(), args)
}

func streamOf(file *os.File) console.Stream {
	terminal := term.IsTerminal(int(file.Fd()))
	width, _, _ := term.GetSize(int(file.Fd())) // zero where there is no terminal
	color := terminal && enableEscapes(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return console.Stream{Writer: file, Terminal: terminal, Color: color, Width: width}
}

func (p process) main(ctx context.Context, args []string) int {
	run := p.query
	if len(args) > 0 {
		switch args[0] {
		case "test":
			run, args = p.test, args[1:]
		case "serve":
			run, args = p.serve, args[1:]
		case "dump":
			run, args = p.dump, args[1:]
		case "check":
			run, args = p.check, args[1:]
		}
	}
	return p.exitStatus(run(ctx, args))
}

// exitStatus prints err, if that is yet to be done, and returns the status for it.
func (p process) exitStatus(err error) int {
	usage, isUsage := errors.AsType[usageError](err)
	known, isKnown := errors.AsType[*sqlerr.Error](err)
	switch {
	case err == nil || errors.Is(err, pflag.ErrHelp):
		return exitSuccess
	case osfile.IsClosedPipe(err):
		return exitClosedPipe
	case errors.Is(err, errInterrupted):
		return exitInterrupted
	case isUsage:
		p.warn("minidb: " + render.Safe(usage.Error()) + "\nTry minidb --help.\n")
		return exitUsage
	case isKnown:
		p.report(known)
	case !errors.Is(err, errFailed):
		p.warn("minidb: " + render.Safe(err.Error()) + "\n")
	}
	return exitFailure
}

func (p process) report(err error) { p.warn(render.Error(sqlerr.From(err), "", p.stderr.Color)) }

// warn writes to standard error, whose own failure has nowhere to be reported.
func (p process) warn(text string) { _, _ = io.WriteString(p.stderr, text) }

func (p process) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(p.stdout, format, args...)
	return err
}

// spareDatabase refuses to run with standard output or standard error redirected to the database or its log.
func (p process) spareDatabase(path string) error {
	for _, name := range []string{path, path + dbfile.LogSuffix} {
		switch {
		case writesTo(p.stderr, name):
			return errFailed // and there is nowhere to say why
		case writesTo(p.stdout, name):
			return usageErrorf("the output is redirected to %q, which belongs to the database", name)
		}
	}
	return nil
}

func writesTo(stream console.Stream, name string) bool {
	file, isFile := stream.Writer.(*os.File)
	if !isFile {
		return false
	}
	open, openErr := file.Stat()
	named, namedErr := os.Stat(name)
	return openErr == nil && namedErr == nil && named.Mode().IsRegular() && os.SameFile(open, named)
}

// flagSet is the flags of the command or of a subcommand. Each has --help and --set.
type flagSet struct {
	*pflag.FlagSet
	about, examples string
	assignments     []string
}

func newFlagSet(about, examples string) *flagSet {
	flags := &flagSet{FlagSet: pflag.NewFlagSet("minidb", pflag.ContinueOnError), about: about, examples: examples}
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	return flags
}

// parse reads the command line, and returns the settings that it gives. For --help it prints the usage.
func (p process) parse(flags *flagSet, args []string) (settings.Values, error) {
	flags.StringArrayVar(&flags.assignments, "set", nil, "give a setting, as `NAME=VALUE`; repeatable")
	help := flags.BoolP("help", "h", false, "print this help")
	values := settings.Defaults()
	if err := flags.Parse(args); err != nil {
		return values, usageError{err}
	}
	if err := p.spareDatabase(flags.Arg(0)); err != nil {
		return values, err
	}
	if *help {
		const optionalValue = "[=true|false]" // which pflag shows after every switch
		usages := strings.ReplaceAll(flags.FlagUsages(), optionalValue, strings.Repeat(" ", len(optionalValue)))
		if err := p.printf("%s\nFlags:\n%s\nExamples:\n%s", flags.about, usages, flags.examples); err != nil {
			return values, err
		}
		return values, pflag.ErrHelp
	}
	for _, assignment := range flags.assignments {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok {
			return values, usageErrorf("--set takes NAME=VALUE, not %q", assignment)
		}
		if err := values.Configure(strings.TrimSpace(name), value); err != nil {
			known := sqlerr.From(err)
			return values, usageErrorf("%s", strings.TrimSpace(strings.Join([]string{known.Error(), known.Detail, known.Hint}, " ")))
		}
	}
	return values, nil
}
