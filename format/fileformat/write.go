package fileformat

import (
	"cmp"
	"io"
	"slices"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/format/fileformat/parquetfile"
	"github.com/minidb/minidb/format/fileformat/textfile"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Writer takes the rows of COPY TO. Defer Abort, write the batches in order, and Commit.
type Writer struct {
	encoder interface {
		Write(*vector.Batch) error
		Close() error
	}
	output *fileio.Output // nil for a stream
}

// Create starts COPY TO a file, which appears at Commit or not at all.
func Create(env Env, path string, fields []types.Field, options []Option) (*Writer, error) {
	s, err := copySettings(env, options, textfile.Faithful)
	if err != nil {
		return nil, err
	}
	named, compression := byExtension(path)
	if s.compression = compression; s.format == "" {
		s.format, s.text.Strictness = cmp.Or(named, textFormat), textfile.Lenient
		if s.format != textFormat {
			s.text.Header = textfile.Yes
		}
	}
	if err := s.apply(options, writing|copying); err != nil {
		return nil, err
	}
	whole, known := map[string]fileio.Compression{"": fileio.Plain, "none": fileio.Plain, "gzip": fileio.Gzip, "zstd": fileio.Zstd}[s.compression]
	if s.format == parquetFormat {
		whole = fileio.Plain
	} else if !known {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "compression %q is only for Parquet files", s.compression)
	}
	w := &Writer{}
	if w.output, err = fileio.Create(env.Access, path, whole); err != nil {
		return nil, err
	}
	if err := w.start(w.output, s, fields); err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}

// NewStreamWriter starts COPY TO STDOUT. It checks the options, and then calls start for the stream,
// which gets each row of a text format in one call of Write.
func NewStreamWriter(env Env, start func() (io.Writer, error), fields []types.Field, options []Option) (*Writer, error) {
	s, err := streamSettings(env, options, writing)
	if err != nil {
		return nil, err
	}
	if s.compression != "" && s.compression != "none" && s.format != parquetFormat {
		return nil, sqlerr.Unsupported("compression with COPY TO STDOUT")
	}
	stream, err := start()
	if err != nil {
		return nil, err
	}
	w := &Writer{}
	return w, w.start(stream, s, fields)
}

func (w *Writer) start(out io.Writer, s *settings, fields []types.Field) (err error) {
	if s.format != parquetFormat {
		w.encoder, err = textfile.NewWriter(out, fields, s.text)
		return err
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	fields = slices.Clone(fields)
	for i, name := range textfile.UniqueNames(names) {
		fields[i].Name = name
	}
	w.encoder = parquetfile.NewWriter(out, fields, parquetfile.Codec(cmp.Or(s.compression, "snappy")))
	return nil
}

// Write adds rows.
func (w *Writer) Write(batch *vector.Batch) error { return w.encoder.Write(batch) }

// Commit ends the output.
func (w *Writer) Commit() error {
	if err := w.encoder.Close(); err != nil || w.output == nil {
		return err
	}
	return w.output.Commit()
}

// Abort removes a file that was not committed.
func (w *Writer) Abort() {
	if w.output != nil {
		w.output.Abort()
	}
}
