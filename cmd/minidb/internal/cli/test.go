package cli

import (
	"context"
	"slices"

	"github.com/minidb/minidb/cmd/minidb/internal/regress"
	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/session/settings"
)

const testAbout = `Usage:
  minidb test [flags] DIR [NAME...]

Runs each DIR/sql/NAME.sql on a temporary database, and compares its echoed lines, results and errors
with DIR/expected/NAME.out. Paths inside a file are relative to the current directory.
`

const testExamples = `  minidb test testdata/regress
  minidb test testdata/regress joins --update
`

// test runs regression files.
func (p process) test(ctx context.Context, args []string) error {
	flags := newFlagSet(testAbout, testExamples)
	update := flags.Bool("update", false, "make the actual output the expected one")
	values, err := p.parse(flags, args)
	if err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return usageErrorf("test needs a directory")
	}
	cases, err := chooseCases(flags.Arg(0), flags.Args()[1:])
	if err != nil {
		return err
	}
	failed := 0
	for _, c := range cases {
		passed, err := p.testCase(ctx, c, values, *update)
		if err != nil {
			return err
		}
		if !passed {
			failed++
		}
	}
	if err := p.printf("%d passed, %d failed\n", len(cases)-failed, failed); err != nil || failed == 0 {
		return err
	}
	return errFailed
}

func chooseCases(dir string, names []string) ([]regress.Case, error) {
	cases, err := regress.Find(dir)
	if err != nil || len(names) == 0 {
		return cases, err
	}
	chosen := make([]regress.Case, len(names))
	for i, name := range names {
		chosen[i] = regress.Case{Dir: dir, Name: name}
		if !slices.Contains(cases, chosen[i]) {
			return nil, usageErrorf("there is no file %s", chosen[i].Script())
		}
	}
	return chosen, nil
}

func (p process) testCase(ctx context.Context, c regress.Case, values settings.Values, update bool) (passed bool, err error) {
	output, err := c.Run(ctx, values)
	if err != nil {
		return false, err
	}
	diff, err := c.Diff(output)
	switch {
	case err != nil:
		return false, err
	case diff == "":
		return true, p.printf("ok       %s\n", c.Name)
	case !update:
		return false, p.printf("FAILED   %s\n%s", c.Name, render.Safe(diff))
	}
	if err := c.Update(output); err != nil {
		return false, err
	}
	return true, p.printf("updated  %s\n", c.Name)
}
