package console

import (
	"bufio"
	"io"
	"strings"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session"
)

// copyState is what the current statement has done with STDIN and STDOUT.
type copyState struct {
	data *inlineData
	out  *bufio.Writer
}

func (c *Console) copyIn(session.CopyFormat) (io.Reader, error) {
	c.stopProgress()
	switch {
	case c.script.readLine != nil:
		if c.script.isTyped() {
			c.warn("Enter the data, then a line with \\. alone.\n")
		}
		c.copy.data = &inlineData{script: c.script}
		return c.copy.data, nil
	case c.options.Stdin != nil:
		return c.options.Stdin, nil
	}
	return nil, sqlerr.New(sqlerr.IOError, "there is no standard input to copy from")
}

func (c *Console) copyOut(session.CopyFormat) (io.Writer, error) {
	out, _ := c.destination(c.options.Stdout)
	if c.options.Stdout.Terminal && c.redirected == nil {
		out = render.Guard(out)
	}
	c.copy.out = bufio.NewWriterSize(out, 64<<10)
	return c.copy.out, nil
}

// finishCopy passes over what a COPY left of the script's data, so that no data is ever run as SQL.
func (c *Console) finishCopy(sql string, failed bool) {
	data := c.copy.data
	c.copy = copyState{}
	if data == nil && failed && !c.script.isTyped() && c.script.readLine != nil && copiesFromStdin(sql) {
		data = &inlineData{script: c.script}
	}
	if data != nil {
		// An error in reading will meet the script again at its next line.
		_, _ = io.Copy(io.Discard, data)
	}
}

func copiesFromStdin(sql string) bool {
	if len(sql) < len("copy") || !strings.EqualFold(sql[:len("copy")], "copy") {
		return false
	}
	statement, _ := parser.Parse(sql)
	load, ok := statement.(*ast.Copy)
	return ok && load.From && load.File == nil
}

// inlineData reads the lines of a script up to one that holds \. alone.
type inlineData struct {
	script *Script
	line   string // what is unread of the latest
	err    error
}

func (d *inlineData) Read(buffer []byte) (int, error) {
	for d.line == "" {
		if d.err != nil {
			return 0, d.err
		}
		d.line, d.err = d.script.readLine()
		d.script.dataLines++
		if strings.TrimRight(d.line, "\r\n") == `\.` {
			d.line, d.err = "", io.EOF
		}
	}
	n := copy(buffer, d.line)
	d.line = d.line[n:]
	return n, nil
}

func (c *Console) copyCommand(in invocation) error {
	return c.execute(in.ctx, "COPY "+c.variables.expand(in.rest))
}
