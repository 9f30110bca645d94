// Package pager stores strings of bytes in the checksummed pages of a file, through the buffer pool,
// and keeps the file's header. It is not supported API.
//
// A page is
//
//	checksum (4) | low bits of the page number (4) | stamp (8) | payload
//
// The stamp is a random number shared by a blob's pages and whatever refers to it. So a page that is intact but
// stale, after a lost write or in a file pieced together from two moments, is not taken for the right one.
package pager

import (
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/vfs"
)

const (
	pageHeaderSize = 16
	payloadSize    = buffer.PageSize - pageHeaderSize
)

// Blob is a string of bytes in consecutive pages. The zero Blob is empty.
type Blob struct {
	First buffer.PageNo
	Size  int
	Stamp uint64
}

// PagesFor returns how many pages a blob of size bytes takes.
func PagesFor(size int) int { return (size + payloadSize - 1) / payloadSize }

// Extent returns the blob's pages.
func (b Blob) Extent() Extent { return Extent{b.First, b.First + buffer.PageNo(PagesFor(b.Size))} }

// Write writes a reference to the blob.
func (b Blob) Write(w *codec.Writer) {
	w.Word(uint64(b.First))
	w.Word(uint64(b.Size))
	w.Word(b.Stamp)
}

// ReadBlob reads what Blob.Write wrote.
func ReadBlob(r *codec.Reader) Blob {
	first, size, stamp := r.Word(), r.Word(), r.Word()
	if !r.Require(first <= maxPages && size <= maxPages) {
		return Blob{}
	}
	return Blob{First: buffer.PageNo(first), Size: int(size), Stamp: stamp}
}

// Pager is a file of pages. It is safe for concurrent use.
type Pager struct {
	Pool  *buffer.Pool
	cache *buffer.File
	path  string
	fs    vfs.FS // makes the file of a temporary pager

	syncing     sync.Mutex // makes a failure known before the next sync can succeed
	syncFailure atomic.Pointer[sqlerr.Error]

	mu   sync.Mutex
	file vfs.File
}

// New returns a pager that owns file.
func New(pool *buffer.Pool, file vfs.File, path string) *Pager {
	p := &Pager{Pool: pool, file: file, path: path}
	p.cache = pool.Register(source{p})
	return p
}

// NewTemporary returns a pager whose pages stay in the pool, and overflow to a file that is made when first needed.
func NewTemporary(pool *buffer.Pool, fs vfs.FS) *Pager {
	p := New(pool, nil, "(temporary)")
	p.fs = fs
	return p
}

func (p *Pager) open(create bool) (vfs.File, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file == nil && create {
		file, err := p.fs.Temp()
		if err != nil {
			return nil, vfs.Failure("create", p.path, err)
		}
		p.file = file
	}
	return p.file, nil
}

// Store writes data, which is not empty, to the pages from first on. It does not sync.
func (p *Pager) Store(first buffer.PageNo, data []byte, access buffer.Access) (Blob, error) {
	blob := Blob{First: first, Size: len(data), Stamp: rand.Uint64()}
	page := make([]byte, buffer.PageSize)
	var err error
	for no := first; len(data) > 0 && err == nil; no++ {
		n := copy(page[pageHeaderSize:], data)
		clear(page[pageHeaderSize+n:])
		data = data[n:]
		binary.LittleEndian.PutUint32(page[4:], uint32(no))
		binary.LittleEndian.PutUint64(page[8:], blob.Stamp)
		binary.LittleEndian.PutUint32(page, codec.Checksum(page[4:]))
		err = p.cache.Put(no, page, access)
	}
	// Writing at once gives a full disk's error to the writer, and not to a reader that needs a buffer.
	if err == nil && p.fs == nil {
		err = p.cache.Flush()
	}
	if err != nil {
		p.Discard(Set{blob.Extent()})
	}
	return blob, err
}

// Discard drops pages from the pool.
func (p *Pager) Discard(pages Set) {
	for _, e := range pages {
		for no := e.First; no < e.End; no++ {
			p.cache.Discard(no)
		}
	}
}

// Sync makes what was stored durable. The pager must not be temporary.
func (p *Pager) Sync() error {
	p.syncing.Lock()
	defer p.syncing.Unlock()
	err := vfs.Failure("sync", p.path, p.file.Sync())
	if err != nil {
		p.syncFailure.Store(sqlerr.From(err))
	}
	return err
}

// LastSyncFailure returns the error of the last sync that failed, a new one each time, or nil.
func (p *Pager) LastSyncFailure() *sqlerr.Error { return p.syncFailure.Load() }

// Size returns the size of the file in bytes.
func (p *Pager) Size() (int64, error) {
	file, _ := p.open(false)
	if file == nil {
		return 0, nil
	}
	size, err := file.Size()
	return size, vfs.Failure("measure", p.path, err)
}

// Locate tells whether path still leads to the file. The pager must not be temporary.
func (p *Pager) Locate(path string) (vfs.Place, error) {
	place, err := p.file.Locate(path)
	return place, vfs.Failure("find", p.path, err)
}

// Shrink cuts the file off before page end, if it is longer.
func (p *Pager) Shrink(end buffer.PageNo) error {
	size, err := p.Size()
	if err != nil || size <= offsetOf(end) {
		return err
	}
	return vfs.Failure("truncate", p.path, p.file.Truncate(offsetOf(end)))
}

// Close drops the pages from the pool and closes the file.
func (p *Pager) Close() error {
	p.cache.Close()
	if file, _ := p.open(false); file != nil {
		return vfs.Failure("close", p.path, file.Close())
	}
	return nil
}

// Damaged returns the error for damage to the file, with a formatted detail.
func (p *Pager) Damaged(format string, args ...any) *sqlerr.Error {
	return damaged(p.path).WithDetail(format, args...)
}

func damaged(path string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DataCorrupted, `database file "%s" is damaged`, path)
}

func offsetOf(no buffer.PageNo) int64 { return int64(no) * buffer.PageSize }

// source is the pager as the pool sees it.
type source struct{ *Pager }

func (s source) ReadPage(no buffer.PageNo, page []byte) error {
	file, err := s.open(true)
	if err != nil {
		return err
	}
	switch _, err := file.ReadAt(page, offsetOf(no)); {
	case errors.Is(err, io.EOF):
		return s.Damaged("Page %d lies past the end of the file.", no)
	case err != nil:
		return vfs.Failure("read", s.path, err)
	case binary.LittleEndian.Uint32(page) != codec.Checksum(page[4:]) || binary.LittleEndian.Uint32(page[4:]) != uint32(no):
		return s.Damaged("Page %d fails its checksum.", no)
	}
	return nil
}

func (s source) WritePage(no buffer.PageNo, page []byte) error {
	file, err := s.open(true)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(page, offsetOf(no))
	return vfs.Failure("write to", s.path, err)
}
