package wal

import (
	"bytes"
	"encoding/binary"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/codec"
)

// Contents is the bytes of a log file.
type Contents []byte

// Salt returns the salt in the header, and whether there is a valid header.
func (c Contents) Salt() (salt uint64, valid bool) {
	r := codec.NewReader(c)
	r.Take(len(magic))
	salt = r.Word()
	return salt, bytes.HasPrefix(c, encodeHeader(salt))
}

// Blank reports whether nothing in the log is needed: it is empty, or was given up with a salt of zero.
func (c Contents) Blank() bool {
	salt, valid := c.Salt()
	return len(c) == 0 || valid && salt == 0
}

// Expected is what the database file knows of its log.
type Expected struct {
	Salt         uint64
	RecordsAt    int64
	Acknowledged uint32 // at least so many records were durable
}

// Replay calls apply with each record. If records are lost, it stops before the first of them, and returns that as damage.
func (l *Log) Replay(c Contents, expected Expected, apply func(payload []byte) error) (damage *sqlerr.Error, err error) {
	l.salt, l.records, l.start, l.end = expected.Salt, 0, expected.RecordsAt, expected.RecordsAt
	rest := c[min(int64(len(c)), l.start):]
	for {
		number, payload, valid := l.parse(rest)
		if !valid || number != l.records {
			break
		}
		if err := apply(payload); err != nil {
			return nil, err
		}
		size := prefixSize + len(payload)
		l.record = append(l.record[:0], rest[:size]...)
		l.records, l.end, rest = l.records+1, l.end+int64(size), rest[size:]
	}
	switch {
	case l.holdsLaterRecord(rest):
		return l.ErrDamaged("The record at byte %d is not valid, but later ones are.", l.end), nil
	case l.records < expected.Acknowledged:
		return l.ErrDamaged("The record at byte %d is missing or not valid, though its commit was acknowledged.", l.end), nil
	}
	return nil, nil
}

// ErrDamaged returns the error for damage to the log, with a formatted detail.
func (l *Log) ErrDamaged(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.DataCorrupted, `log file "%s" is damaged`, l.path).WithDetail(format, args...)
}

func (l *Log) parse(data []byte) (number uint32, payload []byte, valid bool) {
	if len(data) < prefixSize || binary.LittleEndian.Uint64(data[saltAt:]) != l.salt {
		return 0, nil, false
	}
	end := prefixSize + int64(binary.LittleEndian.Uint32(data[lengthAt:]))
	if end > int64(len(data)) || binary.LittleEndian.Uint32(data) != codec.Checksum(data[saltAt:end]) {
		return 0, nil, false
	}
	return binary.LittleEndian.Uint32(data[numberAt:]), data[prefixSize:end], true
}

func (l *Log) holdsLaterRecord(rest []byte) bool {
	salt := binary.LittleEndian.AppendUint64(nil, l.salt)
	for len(rest) >= prefixSize {
		at := bytes.Index(rest[saltAt:], salt)
		if at < 0 {
			break
		}
		if number, _, valid := l.parse(rest[at:]); valid && number > l.records {
			return true
		}
		rest = rest[at+1:]
	}
	return false
}
