// Package regress runs regression files in pg_regress's style: DIR/sql/NAME.sql is run on a fresh database,
// and its echoed lines, results and errors must equal DIR/expected/NAME.out. It is not supported API.
package regress

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

// Case is one regression file.
type Case struct{ Dir, Name string }

// Find lists the cases of a directory, by name.
func Find(dir string) ([]Case, error) {
	entries, err := os.ReadDir(filepath.Join(dir, "sql"))
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".sql"); ok {
			cases = append(cases, Case{Dir: dir, Name: name})
		}
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s has no .sql files", filepath.Join(dir, "sql"))
	}
	return cases, nil
}

// Script returns the path of the case's SQL.
func (c Case) Script() string { return filepath.Join(c.Dir, "sql", c.Name+".sql") }

func (c Case) expected() string { return filepath.Join(c.Dir, "expected", c.Name+".out") }

// Run runs the case on a temporary database and returns all that it prints.
func (c Case) Run(ctx context.Context, values settings.Values) (string, error) {
	db, err := session.Open("", values)
	if err != nil {
		return "", err
	}
	output, err := c.runOn(ctx, db)
	return output, errors.Join(err, db.Close())
}

func (c Case) runOn(ctx context.Context, db *session.Database) (string, error) {
	script, err := os.ReadFile(c.Script())
	if err != nil {
		return "", err
	}
	var output bytes.Buffer
	stream := console.Stream{Writer: &output}
	client, err := console.New(db, console.Options{Stdout: stream, Stderr: stream, Echo: true, Quiet: true, KeepGoing: true})
	if err != nil {
		return "", err
	}
	err = client.RunReader(ctx, bytes.NewReader(script), "")
	if errors.Is(err, console.ErrQuit) {
		err = nil
	}
	err = errors.Join(err, client.Close())
	return output.String(), err
}

// Diff compares output with what is expected, and returns a unified diff, or nothing if they are equal.
func (c Case) Diff(output string) (string, error) {
	expected, err := os.ReadFile(c.expected())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return udiff.Unified(c.expected(), "actual", string(expected), output), nil
}

// Update makes output the expected one.
func (c Case) Update(output string) error {
	if err := os.MkdirAll(filepath.Dir(c.expected()), 0o777); err != nil {
		return err
	}
	return os.WriteFile(c.expected(), []byte(output), 0o666)
}
