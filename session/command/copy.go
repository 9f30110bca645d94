package command

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/format/fileformat"
	"github.com/minidb/minidb/format/pgwire"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

const copyFromVerb = "COPY FROM"

func (c *Command) copy(statement *ast.Copy) (Outcome, error) {
	binary, err := isBinary(statement)
	if err != nil {
		return Outcome{}, err
	}
	var count int64
	switch {
	case statement.File == nil && statement.From && c.client.CopyIn == nil:
		err = sqlerr.Unsupported("COPY FROM STDIN on this connection").WithHint("Name a file instead.")
	case statement.File == nil && !statement.From && c.client.CopyOut == nil:
		err = sqlerr.Unsupported("COPY TO STDOUT on this connection").WithHint("Name a file instead.")
	case !statement.From:
		count, err = c.copyTo(statement, binary)
	case binary:
		count, err = c.copyFromBinary(statement)
	default:
		count, err = c.copyFrom(statement)
	}
	return Outcome{Verb: "COPY", Count: count, Counted: true}, err
}

func isBinary(statement *ast.Copy) (bool, error) {
	at := slices.IndexFunc(statement.Options, func(option *ast.Option) bool {
		return option.Name == "format" && strings.EqualFold(optionText(option), "binary")
	})
	switch {
	case at < 0:
		return false, nil
	case statement.File != nil:
		return false, sqlerr.Unsupported("the binary format for a file").At(statement.Options[at].Pos()).WithHint("Use Parquet.")
	case len(statement.Options) > 1:
		return false, sqlerr.New(sqlerr.SyntaxError, "the binary format takes no other options").At(statement.Options[at].Pos())
	}
	return true, nil
}

func optionText(option *ast.Option) string {
	if option.Value == nil {
		return "true"
	}
	return option.Value.Text
}

func copyOptions(statement *ast.Copy) []fileformat.Option {
	options := make([]fileformat.Option, len(statement.Options))
	for i, option := range statement.Options {
		options[i] = fileformat.Option{Name: option.Name, Value: optionText(option), AllColumns: option.AllColumns, Pos: option.Pos()}
		for _, column := range option.Columns {
			options[i].Columns = append(options[i].Columns, column.Name)
		}
	}
	return options
}

func (c *Command) copyFrom(statement *ast.Copy) (int64, error) {
	open := func(fields []types.Field) (relation rowsource.Relation, err error) {
		if file := statement.File; file != nil {
			relation, err = fileformat.OpenCopy(c.Context, c.fileEnv(), file.Text, fields, copyOptions(statement))
			err = sqlerr.Locate(err, file.Pos())
		} else {
			start := func() (io.Reader, error) { return c.client.CopyIn(CopyFormat{c.Context, len(fields), false}) }
			relation, err = fileformat.OpenCopyStream(c.Context, c.fileEnv(), start, fields, copyOptions(statement))
		}
		if err == nil {
			c.noteInput(relation)
		}
		return relation, err
	}
	w, err := c.newWriter(statement.Table, copyFromVerb, earlyPlan{}, func() (*analyze.Write, error) {
		return analyze.Load(statement.Table, statement.Columns, statement.Where, open, c.analysis())
	})
	if err != nil {
		return 0, err
	}
	err = w.run(c.execution())
	return w.count, err
}

func (c *Command) copyFromBinary(statement *ast.Copy) (int64, error) {
	loader, err := c.Load(statement.Table, statement.Columns, statement.Where, copyFromVerb)
	if err != nil {
		return 0, err
	}
	in, err := c.client.CopyIn(CopyFormat{c.Context, len(loader.Fields()), true})
	if err != nil {
		return 0, err
	}
	rows, err := pgwire.NewCopyReader(in, loader.Fields())
	if err != nil {
		return 0, err
	}
	err = Drain(rows, loader.Add)
	return loader.writer.count, err
}

func (c *Command) copyTo(statement *ast.Copy, binary bool) (count int64, err error) {
	query := statement.Query
	if statement.Subscribe != nil {
		return c.copySubscription(statement, binary)
	}
	if query == nil {
		query = selectFrom(statement.Table, statement.Columns)
	}
	node, err := c.planQuery(query)
	if err == nil && statement.File != nil {
		err = c.refuseFollowing("COPY to a file", statement.File)
	}
	if err != nil {
		return 0, err
	}
	// With the rows of each folder together, only one file is open at a time.
	keys, err := fileformat.PartitionKeys(fieldsOf(node.Columns()), copyOptions(statement))
	if err != nil {
		return 0, err
	}
	if keys != nil {
		sort := &plan.Sort{Input: node}
		for _, place := range keys {
			sort.Keys = append(sort.Keys, plan.SortKey{Column: node.Columns()[place]})
		}
		node = sort
	}
	return c.writeOut(statement, c.start(node), binary)
}

// writeOut sends the rows of a query where a COPY says, and closes them.
func (c *Command) writeOut(statement *ast.Copy, source Outcome, binary bool) (count int64, err error) {
	flush := func() error { return nil }
	start := func() (io.Writer, error) {
		stream, err := c.client.CopyOut(CopyFormat{c.Context, len(source.Fields), binary})
		if buffered, ok := stream.(interface{ Flush() error }); ok && source.Endless {
			flush = buffered.Flush
		}
		return stream, err
	}
	out, err := c.openOutput(statement, source.Fields, binary, start)
	if err != nil {
		return 0, cmp.Or(err, source.Rows.Close())
	}
	defer out.Abort()
	if err := flush(); err != nil {
		return 0, cmp.Or(err, source.Rows.Close())
	}
	err = Drain(source.Rows, func(batch *vector.Batch) error {
		count += int64(batch.Len)
		return cmp.Or(out.Write(batch), flush())
	})
	if err != nil {
		return 0, err
	}
	return count, out.Commit()
}

func (c *Command) openOutput(statement *ast.Copy, fields []types.Field, binary bool, start func() (io.Writer, error)) (fileformat.Writer, error) {
	switch file := statement.File; {
	case file != nil:
		out, err := fileformat.Create(c.fileEnv(), file.Text, fields, copyOptions(statement))
		return out, sqlerr.Locate(err, file.Pos())
	case !binary:
		return fileformat.NewStreamWriter(c.fileEnv(), start, fields, copyOptions(statement))
	}
	stream, err := start()
	return pgwire.NewCopyWriter(stream, fields), err
}
