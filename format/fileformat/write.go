package fileformat

import (
	"cmp"
	"io"
	"regexp"
	"slices"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/format/fileformat/parquetfile"
	"github.com/minidb/minidb/format/fileformat/textfile"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Writer takes the rows of COPY TO. Defer Abort, write the batches in order, and Commit.
type Writer interface {
	Write(*vector.Batch) error
	// Commit ends the output.
	Commit() error
	// Abort removes what was not committed.
	Abort()
}

// unwritable matches the names that promise a format which minidb does not write.
var unwritable = regexp.MustCompile(`(?i)\.(bz2|zip|7z|rar|tar|tgz|lz4|xlsx)$`)

// Create starts COPY TO a file, or with PARTITION_BY to a folder, which appears at Commit or not at all.
func Create(env Env, path string, fields []types.Field, options []Option) (Writer, error) {
	s, err := copySettings(env, options, textfile.Faithful)
	if err != nil {
		return nil, err
	}
	keys, err := PartitionKeys(fields, options)
	if err != nil {
		return nil, err
	}
	if err := s.applyForFile(path, keys != nil, options); err != nil {
		return nil, err
	}
	if keys != nil {
		tree, err := fileio.CreateTree(env.Access, path)
		if err != nil {
			return nil, err
		}
		return &partitionedWriter{settings: s, tree: tree, fields: fields, keys: keys}, nil
	}
	output, err := fileio.Create(env.Access, path, s.wholeCompression())
	if err != nil {
		return nil, err
	}
	return newFileWriter(output, s, fields)
}

// applyForFile parses the options of COPY TO, and takes from the path's extension what they leave open.
func (s *settings) applyForFile(path string, partitioned bool, options []Option) error {
	if extension := unwritable.FindString(path); extension != "" {
		return sqlerr.Unsupported("writing a " + extension + " file").WithHint("A name that ends in .gz, .zst or .xz compresses.")
	}
	named, compression := byExtension(path)
	s.compression = compression
	if partitioned && s.format == "" {
		named = cmp.Or(named, parquetFormat)
	}
	// A folder has no extension to give a format by, so there FORMAT does not ask for PostgreSQL's output.
	if s.format == "" || partitioned {
		s.format, s.text.Strictness = cmp.Or(s.format, named, textFormat), textfile.Lenient
		if s.format != textFormat {
			s.text.Header = textfile.Yes
		}
	}
	if err := s.apply(options, writing|copying); err != nil {
		return err
	}
	_, isWhole := wholeCompressions[s.compression]
	switch {
	case s.format == parquetFormat && s.compression != "" && parquetfile.Codec(s.compression) == nil:
		return sqlerr.New(sqlerr.InvalidParameterValue, "compression %q is not for Parquet files", s.compression)
	case s.format != parquetFormat && !isWhole:
		return sqlerr.New(sqlerr.InvalidParameterValue, "compression %q is only for Parquet files", s.compression)
	}
	return nil
}

var wholeCompressions = map[string]fileio.Compression{
	"": fileio.Plain, "none": fileio.Plain, "gzip": fileio.Gzip, "zstd": fileio.Zstd, "xz": fileio.Xz,
}

// wholeCompression returns how the file is compressed as a whole. Parquet compresses its pages instead.
func (s *settings) wholeCompression() fileio.Compression {
	if s.format == parquetFormat {
		return fileio.Plain
	}
	return wholeCompressions[s.compression]
}

// extension returns the end of a name that shows the format and the compression.
func (s *settings) extension() string {
	compressed := map[fileio.Compression]string{fileio.Gzip: ".gz", fileio.Zstd: ".zst", fileio.Xz: ".xz"}
	return "." + string(s.format) + compressed[s.wholeCompression()]
}

// NewStreamWriter starts COPY TO STDOUT. It checks the options, and then calls start for the stream,
// which gets each row of a text format in one call of Write.
func NewStreamWriter(env Env, start func() (io.Writer, error), fields []types.Field, options []Option) (Writer, error) {
	s, err := streamSettings(env, options, writing)
	switch {
	case err != nil:
		return nil, err
	case s.compression == "xz", s.compression != "" && s.compression != "none" && s.format != parquetFormat:
		return nil, sqlerr.Unsupported("compression with COPY TO STDOUT")
	case slices.ContainsFunc(options, func(o Option) bool { return o.key() == "partition_by" }):
		return nil, sqlerr.Unsupported("PARTITION_BY with COPY TO STDOUT")
	}
	stream, err := start()
	if err != nil {
		return nil, err
	}
	encoder, err := s.newEncoder(stream, fields)
	return &fileWriter{encoder: encoder}, err
}

// encoder turns rows into the bytes of one format.
type encoder interface {
	Write(*vector.Batch) error
	// Close ends the bytes, but not what they are written to.
	Close() error
	// Release gives up the encoder's memory.
	Release()
}

func (s *settings) newEncoder(out io.Writer, fields []types.Field) (encoder, error) {
	if s.format != parquetFormat {
		return textfile.NewWriter(out, fields, s.text)
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	fields = slices.Clone(fields)
	for i, name := range textfile.UniqueNames(names) {
		fields[i].Name = name
	}
	return parquetfile.NewWriter(out, fields, parquetfile.Codec(cmp.Or(s.compression, "snappy")), s.text.Memory), nil
}

// fileWriter writes one file or stream.
type fileWriter struct {
	encoder
	output *fileio.Output // nil for a stream
}

func newFileWriter(output *fileio.Output, s *settings, fields []types.Field) (*fileWriter, error) {
	encoder, err := s.newEncoder(output, fields)
	if err != nil {
		output.Abort()
		return nil, err
	}
	return &fileWriter{encoder: encoder, output: output}, nil
}

func (w *fileWriter) Commit() error {
	defer w.Release()
	if err := w.Close(); err != nil || w.output == nil {
		return err
	}
	return w.output.Commit()
}

func (w *fileWriter) Abort() {
	w.Release()
	if w.output != nil {
		w.output.Abort()
	}
}
