// Package fileformat makes relations of files and writes rows to them: FROM 'x.csv', the
// read_ functions, and COPY. It is not supported API.
package fileformat

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/format/fileformat/parquetfile"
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
// and calls start. Delimited text is read as it arrives. Anything else is read to its end first, and a long one kept in a temporary file.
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

// byExtension returns the format and the compression that a file's name shows. Either may be empty.
func byExtension(path string) (_ format, compression string) {
	path = strings.ToLower(path)
	compression = map[string]string{
		".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bzip2", ".xz": "xz",
	}[filepath.Ext(path)]
	if compression != "" {
		path = strings.TrimSuffix(path, filepath.Ext(path))
	}
	return map[string]format{
		".csv": csvFormat, ".tsv": tsvFormat, ".tab": tsvFormat, ".parquet": parquetFormat,
		".json": jsonFormat, ".jsonl": jsonFormat, ".ndjson": jsonFormat,
	}[filepath.Ext(path)], compression
}

// detect goes by a file's name, and else by its first bytes. It gives CSV for a .tsv file, whose delimiter is detected.
func detect(source *fileio.Source) (format, error) {
	switch named, _ := byExtension(source.Name()); named {
	case tsvFormat:
		return csvFormat, nil
	case csvFormat, jsonFormat, parquetFormat:
		return named, nil
	}
	head, err := readHead(source)
	compact := string(bytes.Join(bytes.Fields(head), nil))
	switch {
	case strings.HasPrefix(compact, parquetStart):
		return parquetFormat, err
	case strings.HasPrefix(compact, `{"`), strings.HasPrefix(compact, `[{`):
		return jsonFormat, err
	}
	return csvFormat, err
}

// logName matches the name of a log, which may have been rotated and compressed.
var logName = regexp.MustCompile(`(?i)\.log([.-]\d+)*(\.gz|\.zst|\.bz2|\.xz)?$`)

// detectForQuery reads a log as lines, unless it is JSON or Zeek's. As CSV, it would lose its first line to the header.
func detectForQuery(source *fileio.Source) (format, error) {
	detected, err := detect(source)
	if err != nil || detected != csvFormat || !logName.MatchString(source.Name()) {
		return detected, err
	}
	head, err := readHead(source)
	if bytes.HasPrefix(head, []byte(textfile.ZeekStart)) {
		return csvFormat, err
	}
	return linesFormat, err
}

// detectForCopy keeps PostgreSQL's default, its text format, wherever the name and the options
// allow it and the first line could be a row of the table. A log is the exception: in that format its backslashes
// would be escapes, and a tab or a stray byte from whoever is being logged would stop the load.
func detectForCopy(source *fileio.Source, fields []types.Field, options []Option) (format, error) {
	named, _ := byExtension(source.Name())
	if logName.MatchString(source.Name()) && textfile.IsTableOfLines(fields) && allSuit(options, inLines) {
		return linesFormat, nil
	}
	if named != "" || !allSuit(options, inText) {
		return detect(source)
	}
	head, err := readHead(source)
	line, _, whole := bytes.Cut(head, []byte("\n"))
	hasDelimiter := slices.ContainsFunc(options, func(o Option) bool { return o.key() == "delimiter" })
	couldBeText := hasDelimiter || len(fields) == 1 || bytes.Contains(line, []byte("\t")) || !whole && len(head) == headSize
	hasMagic := bytes.HasPrefix(head, []byte(parquetStart)) || bytes.HasPrefix(head, []byte(textfile.ZeekStart))
	if err != nil || couldBeText && !hasMagic {
		return textFormat, err
	}
	return detect(source)
}

func allSuit(options []Option, in formatSet) bool {
	return !slices.ContainsFunc(options, func(o Option) bool { return optionsByName[o.key()].formats&in == 0 })
}

const (
	headSize = 4096
	// parquetStart is the magic and the first byte of a page header.
	parquetStart = parquetfile.Magic + "\x15"
)

func readHead(source *fileio.Source) ([]byte, error) {
	stream, err := source.Stream()
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return io.ReadAll(io.LimitReader(textfile.Decode(stream, nil), headSize))
}
