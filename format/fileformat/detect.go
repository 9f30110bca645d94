package fileformat

import (
	"bytes"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/format/fileformat/parquetfile"
	"github.com/minidb/minidb/format/fileformat/textfile"
	"github.com/minidb/minidb/internal/value/types"
)

// Where no function or option names a format, it comes from the name of the file, or else from its first bytes.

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
