package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
)

// errReported stands for an error that has been printed.
var errReported = errors.New("reported")

// execute runs one statement and prints its result.
func (c *Console) execute(ctx context.Context, sql string) error {
	return c.executeInto(ctx, sql, c.print)
}

// executeInto runs one statement, hands its result to consume, and reports any error against the statement's text.
func (c *Console) executeInto(ctx context.Context, sql string, consume func(*session.Result) error) error {
	c.lastQuery = sql
	began := time.Now()
	err := c.runStatement(ctx, sql, consume)
	elapsed := time.Since(began)
	if _, outputFailed := errors.AsType[*OutputError](err); outputFailed {
		return err
	}
	if err != nil {
		c.Report(explainUnset(err, sql), sql)
		err = errReported
	}
	c.finishCopy(sql, err != nil)
	if c.timing {
		return errors.Join(err, c.say("Time: %.3f ms", elapsed.Seconds()*1000))
	}
	return err
}

func (c *Console) runStatement(ctx context.Context, sql string, consume func(*session.Result) error) (err error) {
	defer sqlerr.Recover(&err)
	if c.options.Screen != nil {
		c.stopProgress = sync.OnceFunc(c.options.Screen.ShowProgress(c.session.Progress))
		defer c.stopProgress()
	}
	result, err := c.session.Run(ctx, sql)
	if err == nil {
		defer result.Close()
	}
	if c.copy.out != nil {
		// The writer remembers a failure of the output, which matters more than what the statement made of it.
		err = cmp.Or(c.copy.out.Flush(), err)
	}
	if err != nil {
		return err
	}
	return consume(result)
}

// print prints a result's rows, and its tag unless it is a query's.
func (c *Console) print(result *session.Result) error {
	if result.Endless {
		// A pager would wait for a whole screen.
		out, look := c.destination(c.options.Stdout)
		look.AtOnce = true
		return c.printRows(result, out, look)
	}
	if result.ReturnsRows {
		err := c.page(func(out io.Writer, look render.Options) error { return c.printRows(result, out, look) })
		if err != nil {
			return err
		}
	}
	verb, _, _ := strings.Cut(result.Tag(), " ")
	changesRows := verb == "INSERT" || verb == "UPDATE" || verb == "DELETE"
	if c.options.Quiet || verb == "" || result.ReturnsRows && !changesRows || c.copy.out != nil {
		return nil
	}
	out, _ := c.destination(c.options.Stdout)
	_, err := fmt.Fprintln(out, result.Tag())
	return err
}

func (c *Console) printRows(result *session.Result, out io.Writer, look render.Options) error {
	c.kept.begin(result, c.keepLimit())
	rows := render.New(out, result.Fields, result.Zone, look)
	for {
		batch, err := result.Next()
		if err != nil {
			return err
		}
		if batch == nil {
			c.kept.complete = true
			return rows.Finish()
		}
		c.kept.add(batch)
		if err := rows.Write(batch); errors.Is(err, ErrSeenEnough) {
			return c.kept.addRest(result)
		} else if err != nil {
			return err
		}
	}
}

// page calls write with the place where results go, which on a screen is the pager.
func (c *Console) page(write func(out io.Writer, look render.Options) error) error {
	if c.options.Screen == nil || c.redirected != nil || c.watching {
		return write(c.destination(c.options.Stdout))
	}
	pager := c.options.Screen.Page()
	err := write(c.destination(pager))
	c.stopProgress()
	if errors.Is(err, ErrSeenEnough) {
		err = nil
	}
	return errors.Join(err, pager.Close())
}

// destination returns where results go and how they look there. Unless \o is in force, that is stdout.
func (c *Console) destination(stdout io.Writer) (io.Writer, render.Options) {
	look := c.look
	if c.redirected != nil {
		return fileWriter{c.redirected}, look
	}
	var out io.Writer = afterProgress{Writer: checked{stdout}, console: c}
	look.Color, look.Width = c.options.Stdout.Color, c.options.Stdout.Width
	if c.options.Screen != nil && c.options.Stdout.Terminal {
		look.Width, _ = c.options.Screen.Size()
	}
	if c.options.Stdout.Terminal && !look.IsTable() {
		out = render.Guard(out)
	}
	return out, look
}

// afterProgress takes the progress bar away before anything is written.
type afterProgress struct {
	io.Writer
	console *Console
}

func (w afterProgress) Write(data []byte) (int, error) {
	w.console.stopProgress()
	return w.Writer.Write(data)
}
