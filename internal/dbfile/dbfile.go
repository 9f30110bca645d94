// Package dbfile tells a database's files from others. It is not supported API.
package dbfile

const (
	// Magic begins a database file, and LogMagic its log.
	Magic, LogMagic = "minidb\x00\x1a", "minidb\x00\x1b"
	// LogSuffix turns the name of a database file into that of its log.
	LogSuffix = "-wal"
)
