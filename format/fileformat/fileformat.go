// Package fileformat makes relations of files and writes rows to them: FROM 'x.csv', the
// read_ functions, and COPY. It is not supported API.
package fileformat

import (
	"context"
	"io"
	"time"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/format/fileformat/textfile"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// Env is what a statement lends to its readers and writers.
type Env struct {
	Access  fileio.Access
	Zone    *time.Location // for times without an offset; nil for UTC
	Threads int            // for the pass that finds a text file's types; zero for all CPUs
	Memory  *memory.Budget
	Notify  func(*sqlerr.Error) // tells of rows that are left out, and of doubtful columns; may be nil
}

type format string

const (
	csvFormat     format = "csv"
	tsvFormat     format = "tsv"
	textFormat    format = "text"
	jsonFormat    format = "json"
	parquetFormat format = "parquet"
	linesFormat   format = "lines"
)

var functions = map[string]format{
	"read_csv": csvFormat, "read_json": jsonFormat, "read_parquet": parquetFormat, "read_lines": linesFormat,
}

// IsFunction reports whether name is a function that Open knows.
func IsFunction(name string) bool { return functions[name] != "" }

// Open returns the rows of the files that some paths or patterns name. The function is one of read_csv,
// read_json, read_parquet and read_lines, or empty to go by the first file's name and contents.
//
// It reads a text file to its end to find the columns' types, so the caller should not open one twice.
func Open(ctx context.Context, env Env, function string, paths []string, options []Option) (_ rowsource.Relation, err error) {
	defer sqlerr.Recover(&err)
	if follows, _ := Follows(options); follows {
		return openFollowed(ctx, env, function, paths, options)
	}
	in, err := findInputs(ctx, env, paths)
	if err != nil {
		return nil, err
	}
	s := newSettings(env, functions[function], textfile.Lenient)
	if s.format == "" {
		if s.format, err = detectForQuery(in.sources[0]); err != nil {
			return nil, err
		}
	}
	if err := s.apply(options, reading); err != nil {
		return nil, err
	}
	return s.open(ctx, in)
}

// OpenCopy returns the rows that COPY FROM a file loads, with exactly the given fields.
func OpenCopy(ctx context.Context, env Env, path string, fields []types.Field, options []Option) (_ rowsource.Relation, err error) {
	defer sqlerr.Recover(&err)
	s, err := copySettings(env, options, textfile.Faithful)
	if err != nil {
		return nil, err
	}
	in, err := findInputs(ctx, env, []string{path})
	if err != nil {
		return nil, err
	}
	if s.format == "" {
		if s.format, err = detectForCopy(in.sources[0], fields, options); err != nil {
			return nil, err
		}
		s.text.Strictness = textfile.Lenient
	}
	if err := s.apply(options, reading|copying); err != nil {
		return nil, err
	}
	s.text.Columns = fields
	return s.open(ctx, in)
}

// OpenCopyStream is OpenCopy for COPY FROM STDIN, which follows PostgreSQL exactly. It checks the options,
// and calls start. Delimited text is read as it arrives. Anything else is read to its end first,
// into a temporary file if it is long.
func OpenCopyStream(
	ctx context.Context, env Env, start func() (io.Reader, error), fields []types.Field, options []Option,
) (_ rowsource.Relation, err error) {
	defer sqlerr.Recover(&err)
	s, err := streamSettings(env, options, reading)
	if err != nil {
		return nil, err
	}
	stream, err := start()
	if err != nil {
		return nil, err
	}
	const name = "STDIN"
	s.text.Columns = fields
	if s.format != parquetFormat && s.fileName == "" {
		var arriving *textfile.Relation
		arriving, stream, err = textfile.OpenStream(ctx, name, stream, s.text)
		if err != nil {
			return nil, err
		}
		if arriving != nil {
			return arriving, nil
		}
	}
	source, err := fileio.Spool(ctx, name, stream)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, &inputs{name: source.Name(), sources: []*fileio.Source{source}})
}
