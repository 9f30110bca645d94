package fileio

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/minidb/minidb/internal/sqlerr"
)

// container is a format that holds other bytes, known by how it starts.
type container struct {
	name   string
	offset int
	magic  string
	// open is nil for an archive, which is refused.
	open func(io.Reader) (io.Reader, error)
}

var containers = []container{
	{name: "gzip", magic: "\x1f\x8b", open: func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	{name: "zstd", magic: "\x28\xb5\x2f\xfd", open: openZstd},
	{name: "zstd", offset: 1, magic: "\x2a\x4d\x18", open: openZstd}, // a frame to skip, as pzstd writes first
	{name: "bzip2", offset: 4, magic: "1AY&SY", open: openBzip2},
	{name: "bzip2", offset: 4, magic: "\x17\x72\x45\x38\x50\x90", open: openBzip2}, // an empty one
	{name: "xz", magic: "\xfd7zXZ\x00", open: func(r io.Reader) (io.Reader, error) { return xz.NewReader(bufio.NewReader(r)) }},
	{name: "zip", magic: "PK\x03\x04"},
	{name: "zip", magic: "PK\x05\x06"},
	{name: "tar", offset: 257, magic: "ustar\x00"},
	{name: "tar", offset: 257, magic: "ustar  \x00"},
	{name: "7z", magic: "7z\xbc\xaf\x27\x1c"},
	{name: "rar", magic: "Rar!\x1a\x07"},
	{name: "lz4", magic: "\x04\x22\x4d\x18"},
	{name: "lz4", magic: "\x02\x21\x4c\x18"},
	{name: "lzip", magic: "LZIP\x01"},
	{name: "lzma", magic: "\x5d\x00\x00"},
	{name: "lzop", magic: "\x89LZO\x00"},
	{name: "snappy", magic: "\xff\x06\x00\x00sNaPpY"},
	{name: "compress (.Z)", magic: "\x1f\x9d"},
	{name: "Excel 97 (.xls)", magic: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"},
}

// magicSize reaches past the last of those.
const magicSize = 512

// unmarkedArchive matches the names of the compressed files that have no magic.
var unmarkedArchive = regexp.MustCompile(`(?i)\.(br|snappy|deflate|zz)$`)

func openBzip2(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }

func openZstd(r io.Reader) (io.Reader, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// Stream is one opening of a source, decompressed.
type Stream struct {
	stored       *Bytes
	content      io.Reader
	name         string
	decompressor io.Reader // nil for a plain file
}

// Stream opens the source for reading in order. It knows each compression by its first bytes.
func (s *Source) Stream() (*Stream, error) {
	stored, err := s.Open()
	if err != nil {
		return nil, err
	}
	stream := &Stream{stored: stored, content: stored, name: s.name}
	if err := stream.decompress(); err != nil {
		stream.Close()
		return nil, stream.damaged(err)
	}
	return stream, nil
}

func (s *Stream) decompress() error {
	outer, err := s.peekContainer()
	extension := unmarkedArchive.FindStringSubmatch(s.name)
	switch {
	case err != nil:
		return err
	case outer == nil && extension != nil:
		return errArchive(s.name, extension[1])
	case outer == nil:
		return nil
	case outer.open == nil:
		return errArchive(s.name, outer.name)
	}
	content, err := outer.open(s.content)
	if err != nil {
		return err
	}
	s.content, s.decompressor = content, content
	inner, err := s.peekContainer()
	if inner != nil {
		return errArchive(s.name, inner.name+" inside "+outer.name)
	}
	return err
}

func (s *Stream) peekContainer() (*container, error) {
	buffered := bufio.NewReaderSize(s.content, magicSize)
	s.content = buffered
	head, err := buffered.Peek(magicSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return containerOf(head), nil
}

func containerOf(head []byte) *container {
	for i, c := range containers {
		if strings.HasPrefix(string(head[min(c.offset, len(head)):]), c.magic) {
			return &containers[i]
		}
	}
	return nil
}

// IsCompressed reports whether a file that starts so is compressed or an archive.
func IsCompressed(start []byte) bool { return containerOf(start[:min(len(start), magicSize)]) != nil }

func errArchive(name, kind string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "file %q is in the format %s, which is not supported", name, kind).
		WithHint("Unpack an archive first, and save a spreadsheet as CSV. gzip, zstd, bzip2 and xz are read as they are.")
}

// Consumed returns how many of the stored bytes have been read.
func (s *Stream) Consumed() int64 {
	offset, _ := s.stored.Seek(0, io.SeekCurrent) // a section cannot fail to tell
	return offset
}

func (s *Stream) Read(p []byte) (int, error) {
	n, err := s.content.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, s.damaged(err)
	}
	return n, err
}

// damaged does not wrap its cause, lest io.ErrUnexpectedEOF pass for the end of the data.
func (s *Stream) damaged(cause error) error {
	if known, ok := errors.AsType[*sqlerr.Error](cause); ok {
		return known
	}
	return sqlerr.New(sqlerr.BadCopyFileFormat, "could not decompress file %q: %v", s.name, cause)
}

// Close ends the reading.
func (s *Stream) Close() {
	if closer, ok := s.decompressor.(io.Closer); ok {
		_ = closer.Close() // it only lets go of buffers
	}
	s.stored.Close()
}
