package function

import (
	"crypto/rand"
	"encoding/binary"
	"sync/atomic"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (r registry) defineUUIDs() {
	u := types.UUID
	r.define("gen_random_uuid uuidv4", "a random UUID, of version 4", takes().gives(u, perRow(textResult(randomUUID))).safe().volatile())
	r.define("uuidv7", "a UUID of version 7, which begins with the time and is greater than those made before it",
		takes().gives(u, perRow(textResult(timeOrderedUUID))).safe().volatile())
	r.define("uuid_extract_version", "the version of a standard UUID", takes(u).gives(types.Int2, perRow(uuidVersion)).safe())
	r.define("uuid_extract_timestamp", "the time in a UUID of version 1 or 7", takes(u).gives(types.TimestampTZ, perRow(uuidTime)).safe())
}

// RFC 9562 keeps the version in the top four bits of one byte, and its own mark in the top two of another.
const (
	versionByte, variantByte = 6, 8
	standardVariant          = 0b10
)

func appendUUID(dst []byte, id [types.UUIDBytes]byte, version byte) []byte {
	id[versionByte] = version<<4 | id[versionByte]&0x0f
	id[variantByte] = standardVariant<<6 | id[variantByte]&0x3f
	return append(dst, id[:]...)
}

func randomUUID(dst []byte, _ arguments, _ int) ([]byte, error) {
	var id [types.UUIDBytes]byte
	_, err := rand.Read(id[:])
	return appendUUID(dst, id, 4), err
}

// A tick is the part of a millisecond that the 12 bits after a UUID's version count.
const tickBits = 12

var lastTick atomic.Int64

// nextTick returns the time in ticks, or one more than it last returned if that is later.
func nextTick() int64 {
	now := time.Now()
	tick := now.UnixMilli()<<tickBits | int64(now.Nanosecond())%1e6<<tickBits/1e6
	for {
		last := lastTick.Load()
		next := max(tick, last+1)
		if lastTick.CompareAndSwap(last, next) {
			return next
		}
	}
}

func timeOrderedUUID(dst []byte, _ arguments, _ int) ([]byte, error) {
	var id [types.UUIDBytes]byte
	tick := nextTick()
	binary.BigEndian.PutUint64(id[:], uint64(tick>>tickBits<<16|tick&(1<<tickBits-1)))
	_, err := rand.Read(id[variantByte:])
	return appendUUID(dst, id, 7), err
}

func versionOf(id []byte) (version byte, isStandard bool) {
	return id[versionByte] >> 4, id[variantByte]>>6 == standardVariant
}

func uuidVersion(args arguments, row int, out *vector.Vector) error {
	version, isStandard := versionOf(args[0].Text(row))
	out.Data[row] = int64(version)
	if !isStandard {
		out.SetNull(row)
	}
	return nil
}

func uuidTime(args arguments, row int, out *vector.Vector) error {
	const daysFrom1582 = 141427 // to 1970, from the first day of the Gregorian calendar
	id := args[0].Text(row)
	head := binary.BigEndian.Uint64(id)
	switch version, isStandard := versionOf(id); {
	case isStandard && version == 1: // tenths of microseconds, in three fields of which the lowest is first
		tenths := head&0x0fff<<48 | head>>16&0xffff<<32 | head>>32
		out.Data[row] = int64(tenths/10) - daysFrom1582*datetime.Day
	case isStandard && version == 7: // milliseconds
		out.Data[row] = int64(head>>16) * 1000
	default:
		out.SetNull(row)
	}
	return nil
}

func bytesToUUID(args arguments, row int) (string, error) {
	id := args.text(0, row)
	if len(id) != types.UUIDBytes {
		return "", sqlerr.New(sqlerr.InvalidBinaryRepresentation, "a uuid has %d bytes, not %d", types.UUIDBytes, len(id))
	}
	return id, nil
}
