package pager

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/minidb/minidb/internal/dbfile"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/vfs"
)

const (
	// FormatVersion is the version of the file format that this code writes. It reads all earlier ones.
	FormatVersion = 2
	// HeaderCopies is the number of copies of the header. They lie in page zero, a disk sector apart.
	HeaderCopies = 2

	magic         = dbfile.Magic
	headerSize    = 60
	headerSpacing = 4096
	headersSize   = headerSpacing + headerSize
)

// Header names a checkpoint.
type Header struct {
	Format     int
	Generation uint64 // counts checkpoints, from one for a new file
	Salt       uint64 // names the log that follows the checkpoint; zero if there is none
	Root       Blob
}

// FirstHeader is the header of a new file.
var FirstHeader = Header{Format: FormatVersion, Generation: 1}

func (h Header) encode() []byte {
	w := codec.Writer{Bytes: []byte(magic)}
	w.Word(uint64(h.Format) | buffer.PageSize<<32)
	w.Word(h.Generation)
	w.Word(h.Salt)
	h.Root.Write(&w)
	return binary.LittleEndian.AppendUint32(w.Bytes, codec.Checksum(w.Bytes))
}

// decodeHeader returns the zero Header unless data is a valid one.
func decodeHeader(data []byte) Header {
	r := codec.NewReader(data[len(magic):])
	h := Header{Format: int(uint32(r.Word())), Generation: r.Word(), Salt: r.Word(), Root: ReadBlob(r)}
	if !bytes.Equal(h.encode(), data) {
		return Header{}
	}
	return h
}

// Headers are the copies in a file. One that is not valid is zero.
type Headers [HeaderCopies]Header

// Newest returns the place of the copy that counts.
func (h Headers) Newest() int {
	if h[1].Generation > h[0].Generation {
		return 1
	}
	return 0
}

// Differ reports whether both copies are valid, and one is newer.
func (h Headers) Differ() bool { return h[0] != h[1] && h[0] != Header{} && h[1] != Header{} }

// ReadHeaders reads the headers. They are all zero for a file that is empty, or whose creation never reached the disk.
func (p *Pager) ReadHeaders() (Headers, error) {
	var headers Headers
	data := make([]byte, headersSize+1)
	n, err := p.file.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return headers, vfs.Failure("read", p.path, err)
	}
	if n == 0 || n == headersSize && bytes.Count(data, []byte{0}) == len(data) {
		return headers, nil
	}
	recognized := false
	for i := range headers {
		encoded := data[i*headerSpacing:][:headerSize]
		if !bytes.HasPrefix(encoded, []byte(magic)) {
			continue
		}
		if version := binary.LittleEndian.Uint32(encoded[len(magic):]); version > FormatVersion {
			return headers, sqlerr.New(sqlerr.FeatureNotSupported, `database file "%s" has a newer format`, p.path).
				WithDetail("Its format version is %d, and this minidb reads up to version %d.", version, FormatVersion).
				WithHint("Use a newer minidb.")
		}
		recognized, headers[i] = true, decodeHeader(encoded)
	}
	switch {
	case !recognized:
		return headers, sqlerr.New(sqlerr.DataCorrupted, `file "%s" is not a minidb database`, p.path)
	case headers == Headers{}:
		return headers, p.Damaged("Neither copy of its header is valid.")
	}
	return headers, nil
}

// WriteHeader replaces one copy, and syncs.
func (p *Pager) WriteHeader(place int, h Header) error {
	return p.writeHeaders(h.encode(), int64(place)*headerSpacing)
}

// Format gives an empty file its headers, and syncs.
func (p *Pager) Format(h Header) error {
	data := make([]byte, headersSize)
	copy(data, h.encode())
	copy(data[headerSpacing:], h.encode())
	if err := p.writeHeaders(data, 0); err != nil {
		_ = p.file.Truncate(0) // so that another attempt finds an empty file; the first error is the one that explains
		return err
	}
	return nil
}

func (p *Pager) writeHeaders(data []byte, offset int64) error {
	if _, err := p.file.WriteAt(data, offset); err != nil {
		return vfs.Failure("write to", p.path, err)
	}
	return p.Sync()
}
