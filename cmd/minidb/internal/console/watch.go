package console

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
)

// watch runs the current or last statement again and again, until it fails or is interrupted.
func (c *Console) watch(in invocation) error {
	interval, count, err := watchOptions(in.args)
	if err != nil {
		return err
	}
	sql := c.currentStatement()
	if sql == "" {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "there is no statement to watch").WithHint("Run a query first.")
	}
	c.watching = true
	defer func() { c.watching, c.look.Title = false, "" }()
	for run := 1; ; run++ {
		next := time.After(interval)
		c.look.Title = fmt.Sprintf("%s (every %s)", time.Now().Format(time.DateTime), interval)
		if err := c.execute(in.ctx, sql); err != nil || run == count {
			return err
		}
		select {
		case <-next:
		case <-in.ctx.Done():
			return ErrStopped
		}
	}
}

// watchOptions reads psql's [i[nterval]=]SECONDS and c[ount]=TIMES. A count of zero means no end.
func watchOptions(args []string) (interval time.Duration, count int, _ error) {
	const longest = math.MaxInt64 / float64(time.Second)
	interval = 2 * time.Second
	for _, arg := range args {
		name, value, named := strings.Cut(arg, "=")
		if !named {
			name, value = "i", arg
		}
		var valid bool
		switch name {
		case "i", "interval":
			seconds, err := strconv.ParseFloat(value, 64)
			interval, valid = time.Duration(seconds*float64(time.Second)), err == nil && seconds >= 0 && seconds < longest
		case "c", "count":
			var err error
			count, err = strconv.Atoi(value)
			valid = err == nil && count > 0
		}
		if !valid {
			return 0, 0, sqlerr.New(sqlerr.InvalidParameterValue, `invalid argument "%s" for \watch`, arg).
				WithHint(`The usage is \watch [SECONDS] [count=TIMES]`)
		}
	}
	return interval, count, nil
}
