// Package minidb is an embedded SQL engine that finds patterns in ordered rows. It is a database/sql driver:
//
//	import _ "github.com/minidb/minidb"
//
//	db, err := sql.Open("minidb", "events.db?shared_buffers=1GB")
//
// The data source name is a path or a file: URI, and then any settings after a question mark. An empty path gives a temporary
// database, which all connections of that sql.DB share. [NewConnector] takes the same as typed [Options].
// The file is opened by the first use, and released by closing the sql.DB.
//
// The dialect is PostgreSQL's, with parameters $1, $2 and so on, and SQL:2016 row pattern recognition.
// [Table] lets a query read a Go slice, and [Append] loads many rows fast. Every error of the engine is an [*Error].
//
// # Values
//
//	SQL type                       as an argument           in a result
//	boolean                        bool                     bool
//	smallint, integer, bigint      any integer              int64
//	real, double precision         float32, float64         float64
//	numeric                        a number, or a string    string, which also scans into a number
//	text, varchar, char            string, []byte           string
//	bytea                          []byte                   []byte
//	json                           json.RawMessage, string  string; see [Into]
//	jsonb                          json.RawMessage, string  []byte
//	uuid                           [16]byte, string         string; see [Into]
//	inet, cidr                     netip.Addr or Prefix     string; see [Into]
//	date, timestamp, timestamptz   time.Time                time.Time, or the string "infinity" or "-infinity"
//	time                           string                   string
//	interval                       time.Duration, string    string; see [Duration]
//	arrays                         a slice                  a slice of the above, or []any if it holds a NULL; see [Array]
//
// A string is read like a literal, so it can stand for any type. Nil, a nil pointer and a nil slice are NULL.
// A [database/sql/driver.Valuer] stands for its value. A time.Time is an instant, cut to microseconds. As a date it is
// the day in its own zone, and as a timestamp its reading on the clock of the timezone setting, UTC by default.
// Results are copies that the caller may keep.
//
// # Concurrency
//
// Any number of goroutines may use a database. A transaction reads a snapshot, and never waits to read.
// One transaction writes at a time: another waits for up to lock_timeout, and then fails with SQLSTATE 55P03.
// A transaction that reads a table, and first writes after another has changed that table, fails with 40001
// and can be tried again.
//
// The package prints nothing and installs no signal handler. It and package server are the module's supported API.
package minidb
