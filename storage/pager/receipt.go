package pager

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/vfs"
)

// The receipt says how many of the log's records are durable, so that the loss of one is not taken for a torn write.
// It is written after each record's sync, and is never synced itself: a kill keeps it, and a power cut may leave
// an older one or none, which claims less and so is still true.
const (
	receiptAt   = HeaderCopies * headerSpacing
	receiptSize = 16
)

func encodeReceipt(salt uint64, records uint32) []byte {
	receipt := binary.LittleEndian.AppendUint64(make([]byte, 0, receiptSize), salt)
	receipt = binary.LittleEndian.AppendUint32(receipt, records)
	return binary.LittleEndian.AppendUint32(receipt, codec.Checksum(receipt))
}

// WriteReceipt notes that the log with the salt has so many durable records.
func (p *Pager) WriteReceipt(salt uint64, records uint32) {
	_, _ = p.file.WriteAt(encodeReceipt(salt, records), receiptAt) // the commit is durable either way
}

// ReadReceipt returns how many records the log with the salt has at least.
func (p *Pager) ReadReceipt(salt uint64) (uint32, error) {
	receipt := make([]byte, receiptSize)
	if _, err := p.file.ReadAt(receipt, receiptAt); err != nil && !errors.Is(err, io.EOF) {
		return 0, vfs.Failure("read", p.path, err)
	}
	records := binary.LittleEndian.Uint32(receipt[8:])
	if !bytes.Equal(receipt, encodeReceipt(salt, records)) {
		return 0, nil
	}
	return records, nil
}
