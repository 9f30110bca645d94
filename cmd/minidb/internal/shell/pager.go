package shell

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
)

// unpagedLines is where output is cut if there is no pager.
const unpagedLines = 1000

var colorCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// pagerCommand returns the user's pager, or nothing for none.
func pagerCommand() string {
	for _, variable := range []string{"MINIDB_PAGER", "PAGER"} {
		if command, isSet := os.LookupEnv(variable); isSet {
			return command
		}
	}
	if _, err := exec.LookPath("less"); err == nil && os.Getenv("TERM") != "" && os.Getenv("TERM") != "dumb" {
		return "less"
	}
	return ""
}

// Page implements console.Screen.
func (t *terminal) Page() io.WriteCloser {
	switch command := pagerCommand(); {
	case !t.stdout.Terminal:
		return unpaged{t.stdout}
	case command == "":
		return &cutter{out: t.stdout, linesLeft: unpagedLines}
	default:
		return &pager{terminal: t, command: command}
	}
}

type unpaged struct{ io.Writer }

func (unpaged) Close() error { return nil }

// cutter passes on so many lines, and then says that there were more.
type cutter struct {
	out       io.Writer
	linesLeft int
	cut       bool
}

func (c *cutter) Write(data []byte) (int, error) {
	end := 0
	for line := range bytes.Lines(data) {
		c.cut = c.linesLeft == 0
		if c.cut {
			break
		}
		end += len(line)
		if bytes.HasSuffix(line, []byte{'\n'}) {
			c.linesLeft--
		}
	}
	n, err := c.out.Write(data[:end])
	if err == nil && c.cut {
		err = console.ErrSeenEnough
	}
	return n, err
}

func (c *cutter) Close() (err error) {
	if c.cut {
		_, err = fmt.Fprintf(c.out, "(cut after %d lines; set PAGER, or send all to a file with \\o FILE)\n\n", unpagedLines)
	}
	return err
}

// pager holds output back while it fits the screen, and starts the pager program once it does not.
type pager struct {
	terminal *terminal
	command  string
	held     []byte
	process  *exec.Cmd
	pipe     io.WriteCloser
}

func (p *pager) Write(data []byte) (int, error) {
	length := len(data)
	if p.process == nil {
		p.held = append(p.held, data...)
		if p.fits() {
			return length, nil
		}
		if err := p.start(); err != nil {
			return 0, err
		}
		data, p.held = p.held, nil
	}
	if _, err := p.pipe.Write(data); err != nil {
		return 0, console.ErrSeenEnough
	}
	return length, nil
}

// fits reports whether what is held leaves a line of the screen for the prompt.
func (p *pager) fits() bool {
	width, room := p.terminal.Size()
	for line := range bytes.Lines(p.held) {
		shown := render.Width(string(colorCode.ReplaceAll(line, nil))) - 1
		room -= max(1, (shown+width-1)/width)
		if room <= 0 {
			return false
		}
	}
	return true
}

func (p *pager) start() error {
	process := console.SystemCommand(p.command)
	process.Stdout, process.Stderr = os.Stdout, os.Stderr
	if _, isSet := os.LookupEnv("LESS"); !isSet {
		// Show colours, scroll sideways rather than wrap, and leave the text on the screen.
		process.Env = append(os.Environ(), "LESS=FRSX")
	}
	pipe, err := process.StdinPipe()
	if err != nil {
		return err
	}
	if err := errors.Join(p.terminal.restore(), process.Start()); err != nil {
		return errors.Join(err, p.terminal.setMode(true))
	}
	p.process, p.pipe = process, pipe
	return nil
}

func (p *pager) Close() error {
	if p.process == nil {
		_, err := p.terminal.stdout.Write(p.held)
		return err
	}
	// A pager that the user quits may leave a broken pipe and any status.
	_, _ = p.pipe.Close(), p.process.Wait()
	err := p.terminal.setMode(true)
	if couldNotRun(p.process.ProcessState.ExitCode()) {
		return sqlerr.New(sqlerr.SystemError, `could not run the pager "%s"`, p.command).WithHint("Set PAGER to a program, or to nothing.")
	}
	return err
}
