package console

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/parser"
)

// Script is a source of statements and commands that is being run.
type Script struct {
	console  *Console
	name     string // of its file, if it has one
	splitter parser.Splitter
	// readLine gives the data of a COPY FROM STDIN. If it is nil, that comes from standard input.
	readLine func() (string, error)
	// dataLines counts the lines that COPY took, which the splitter never saw.
	dataLines int
}

// NewScript begins a script that is fed line by line. A COPY FROM STDIN takes its data from readLine.
func (c *Console) NewScript(readLine func() (string, error)) *Script {
	return &Script{console: c, readLine: readLine, splitter: parser.Splitter{Commands: true}}
}

// RunString runs the statements and commands in text.
func (c *Console) RunString(ctx context.Context, text string) error {
	s := c.NewScript(nil)
	for line := range strings.Lines(text) {
		if err := s.Feed(ctx, line); err != nil {
			return err
		}
	}
	return s.Finish(ctx)
}

// RunFile runs a script file.
func (c *Console) RunFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fileio.Failure("open file", path, err)
	}
	defer func() { _ = file.Close() }()
	return c.RunReader(ctx, file, path)
}

// RunReader runs a script as it is read. If it has a name, errors tell their place in it.
// A script with a byte-order mark may be UTF-16.
func (c *Console) RunReader(ctx context.Context, input io.Reader, name string) error {
	lines := bufio.NewReaderSize(transform.NewReader(input, unicode.BOMOverride(encoding.Nop.NewDecoder())), 64<<10)
	s := c.NewScript(func() (string, error) { return readLine(lines) })
	s.name = name
	for {
		line, err := s.readLine()
		if errors.Is(err, io.EOF) {
			return s.Finish(ctx)
		}
		if err != nil {
			return fileio.Failure("read file", cmp.Or(name, "/dev/stdin"), err)
		}
		if err := s.Feed(ctx, line); err != nil {
			return err
		}
	}
}

// readLine returns a line with its line break, or io.EOF and nothing.
func readLine(lines *bufio.Reader) (string, error) {
	var line strings.Builder
	for line.Len() <= parser.MaxBytes {
		part, err := lines.ReadSlice('\n')
		line.Write(part)
		if errors.Is(err, io.EOF) && line.Len() > 0 {
			err = nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line.String(), err
		}
	}
	return "", fmt.Errorf("a line is longer than %d bytes", parser.MaxBytes)
}

// Feed takes the script's next line, and runs whatever that completes.
// It returns an error only if the script should end: ErrQuit, ErrStopped or an *OutputError.
func (s *Script) Feed(ctx context.Context, line string) error {
	if bare := strings.TrimRight(line, "\r\n"); s.console.options.Echo && (bare != "" || strings.IndexByte(`'"$`, s.State()) >= 0) {
		if err := s.console.say("%s", bare); err != nil {
			return err
		}
	}
	for _, piece := range s.splitter.Feed(line) {
		if err := s.run(ctx, piece); err != nil {
			return err
		}
	}
	return nil
}

// Finish runs a last statement that has no semicolon.
func (s *Script) Finish(ctx context.Context) error {
	if piece, ok := s.splitter.Flush(); ok {
		return s.run(ctx, piece)
	}
	return nil
}

// Take removes the statement that is being typed, and returns its text with the variables replaced.
func (s *Script) Take() string {
	piece, _ := s.splitter.Flush()
	return s.console.variables.expand(piece.Text)
}

// Pending returns the text so far of the statement that is being typed.
func (s *Script) Pending() string { return s.splitter.Pending() }

// ResultColumns returns the column names of the last result, quoted where they need it.
func (s *Script) ResultColumns() []string {
	var names []string
	for _, field := range s.console.kept.fields {
		names = append(names, sqltext.QuoteIdent(field.Name))
	}
	return names
}

// State is the state of the script's parser.Splitter.
func (s *Script) State() byte { return s.splitter.State() }

// isTyped reports whether the script is what a person types in the shell.
func (s *Script) isTyped() bool { return s.console.options.Screen != nil && s.name == "" }

func (s *Script) run(ctx context.Context, piece parser.Piece) error {
	c := s.console
	outer, line := c.script, piece.Line+s.dataLines
	c.script = s
	defer func() { c.script = outer }()

	var err error
	if piece.Command {
		err = c.command(ctx, piece.Text)
	} else {
		err = c.executeExpanded(ctx, piece.Text)
	}
	_, outputFailed := errors.AsType[*OutputError](err)
	switch {
	case err == nil || outputFailed || errors.Is(err, ErrQuit) || errors.Is(err, ErrStopped):
		return err
	case !errors.Is(err, errReported):
		c.Report(err, "")
	}
	if s.name != "" {
		c.warn(fmt.Sprintf("CONTEXT:  %s, line %d\n", render.Safe(s.name), line))
	}
	if (c.keepsGoing() || s.isTyped()) && ctx.Err() == nil {
		return nil
	}
	return ErrStopped
}

// executeExpanded runs a statement once its variables are replaced, which can make it several.
func (c *Console) executeExpanded(ctx context.Context, sql string) error {
	expanded := c.variables.expand(sql)
	if expanded == sql {
		return c.execute(ctx, sql)
	}
	for _, piece := range parser.Split(expanded) {
		if err := c.execute(ctx, piece.Text); err != nil {
			return err
		}
	}
	return nil
}
