package pager

import (
	"encoding/binary"

	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/codec"
)

// Reader reads blobs for one goroutine. It pins one page at a time, and none between calls.
type Reader struct {
	Pager  *Pager
	Access buffer.Access
	// Hits and Reads count the pages that were found in the pool, and those that were not.
	Hits, Reads int64

	joined []byte
}

// UseRingFor keeps a scan of so many bytes to a ring of buffers, if it is too large for the pool.
func (r *Reader) UseRingFor(bytes int) { r.Access.Ring = r.Pager.Pool.RingFor(PagesFor(bytes)) }

// Visit calls use with the bytes of a blob from offset from up to to. They are valid only during the call:
// unless they span pages, they are the pool's own.
func (r *Reader) Visit(blob Blob, from, to int, use func([]byte) error) error {
	if from < 0 || from >= to || to > blob.Size {
		return codec.ErrMalformed
	}
	first, last := from/payloadSize, (to-1)/payloadSize
	if first == last {
		return r.visitPage(blob, first, from, to, use)
	}
	r.joined = r.joined[:0]
	for i := first; i <= last; i++ {
		err := r.visitPage(blob, i, from, to, func(piece []byte) error {
			r.joined = append(r.joined, piece...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return use(r.joined)
}

func (r *Reader) visitPage(blob Blob, i, from, to int, use func([]byte) error) error {
	no := blob.First + buffer.PageNo(i)
	page, err := r.Pager.cache.Pin(no, r.Access)
	if err != nil {
		return err
	}
	defer page.Unpin()
	if page.Hit() {
		r.Hits++
	} else {
		r.Reads++
	}
	if binary.LittleEndian.Uint64(page.Bytes()[8:]) != blob.Stamp {
		return r.Pager.Damaged("Page %d holds other data than it should.", no)
	}
	payload, start := page.Bytes()[pageHeaderSize:], i*payloadSize
	return use(payload[max(from-start, 0):min(to-start, payloadSize)])
}

// Decode calls read with a reader of a whole blob, which read must consume and must not keep.
func (r *Reader) Decode(blob Blob, read func(*codec.Reader)) error {
	return r.Visit(blob, 0, blob.Size, func(data []byte) error {
		items := codec.NewReader(data)
		read(items)
		return items.End()
	})
}

// Touch brings every page of a blob into the pool, which verifies it.
func (r *Reader) Touch(blob Blob) error {
	for i := range PagesFor(blob.Size) {
		if err := r.visitPage(blob, i, 0, blob.Size, func([]byte) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}
