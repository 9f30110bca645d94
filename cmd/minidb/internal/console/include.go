package console

import (
	"context"
	"path/filepath"

	"github.com/minidb/minidb/internal/sqlerr"
)

// maxIncludeDepth stops a script that includes itself.
const maxIncludeDepth = 50

func (c *Console) include(in invocation) error { return c.includeFile(in.ctx, filePath(in.args[0])) }

func (c *Console) includeRelative(in invocation) error {
	path := filePath(in.args[0])
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(c.script.name), path)
	}
	return c.includeFile(in.ctx, path)
}

func (c *Console) includeFile(ctx context.Context, path string) error {
	if c.depth == maxIncludeDepth {
		// The error ends every script: carrying on in each could take exponential time.
		c.Report(sqlerr.New(sqlerr.ProgramLimitExceeded, "scripts include each other more than %d levels deep", maxIncludeDepth), "")
		return ErrStopped
	}
	c.depth++
	defer func() { c.depth-- }()
	return c.RunFile(ctx, path)
}
