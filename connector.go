package minidb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

func init() { sql.Register("minidb", sqlDriver{}) }

// Options are a database's settings. A field's zero value leaves the default.
type Options struct {
	ReadOnly      bool          // read_only
	SharedBuffers int64         // shared_buffers: the size of the buffer pool, in bytes
	MemoryLimit   int64         // memory_limit: the bytes that one statement may hold before it spills to disk
	Threads       int           // threads: the most workers for one statement
	LockTimeout   time.Duration // lock_timeout: how long to wait to become the writer
	TimeZone      string        // timezone, such as "Europe/Paris"
	TempDirectory string        // temp_directory
	NUMA          string        // numa: the memory nodes for the buffer pool, such as "all" or "0,2-3"
	// Notice gets each message that does not stop its statement, such as a live view's warning of a late row.
	// It is called while the statement runs, perhaps for several connections at once, and must not use that connection.
	Notice func(Notice)
	// Settings gives any setting by name, as text. The fields above win over it.
	Settings map[string]string
	// Functions are the program's own, for SQL to call.
	Functions []Function
}

func (o Options) values() (settings.Values, error) {
	named := map[string]string{}
	set := func(name string, given bool, format string, value any) {
		if given {
			named[name] = fmt.Sprintf(format, value)
		}
	}
	set("read_only", o.ReadOnly, "%t", true)
	set("shared_buffers", o.SharedBuffers != 0, "%dB", o.SharedBuffers)
	set("memory_limit", o.MemoryLimit != 0, "%dB", o.MemoryLimit)
	set("threads", o.Threads != 0, "%d", o.Threads)
	set("lock_timeout", o.LockTimeout != 0, "%dms", roundAwayFromZero(o.LockTimeout))
	set("timezone", o.TimeZone != "", "%s", o.TimeZone)
	set("temp_directory", o.TempDirectory != "", "%s", o.TempDirectory)
	set("numa", o.NUMA != "", "%s", o.NUMA)
	values := settings.Defaults()
	for _, layer := range []map[string]string{o.Settings, named} {
		for _, name := range slices.Sorted(maps.Keys(layer)) {
			if err := values.Configure(name, layer[name]); err != nil {
				return values, err
			}
		}
	}
	return values, nil
}

// roundAwayFromZero returns milliseconds. A short timeout must not become zero, which means none.
func roundAwayFromZero(d time.Duration) int64 {
	return d.Milliseconds() + int64(min(max(d%time.Millisecond, -1), 1))
}

// NewConnector returns a connector for [sql.OpenDB]. An empty path gives a temporary database.
// It checks the options; the database is opened by its first use, and closed with the sql.DB.
func NewConnector(path string, options Options) (_ driver.Connector, err error) {
	defer export(&err, "")
	values, err := options.values()
	if err != nil {
		return nil, err
	}
	functions, err := goFunctions(options.Functions)
	if err != nil {
		return nil, err
	}
	return &connector{path: path, values: values, functions: functions, notice: options.Notice}, nil
}

type sqlDriver struct{}

func (sqlDriver) OpenConnector(name string) (_ driver.Connector, err error) {
	defer export(&err, "")
	path, named, err := parseSourceName(name)
	if err != nil {
		return nil, err
	}
	return NewConnector(path, Options{Settings: named})
}

// Open serves code that wraps drivers without connectors. Each such connection has the database to itself.
func (d sqlDriver) Open(name string) (driver.Conn, error) {
	opened, err := d.OpenConnector(name)
	if err != nil {
		return nil, err
	}
	c, err := opened.(*connector).connect()
	if err != nil {
		return nil, err
	}
	c.ownsDatabase = true
	return c, nil
}

// connector is one database.
type connector struct {
	path      string
	values    settings.Values
	functions session.GoFunctions
	notice    func(Notice)

	// mu is read-locked while a result's batch is copied, since closing may take the batch's memory away.
	mu     sync.RWMutex
	db     *session.Database // nil until first used
	closed atomic.Bool
	// abandoned tells that a connection came back to the pool in a transaction, and nobody has been told yet.
	abandoned atomic.Bool
}

func (c *connector) Driver() driver.Driver { return sqlDriver{} }

func (c *connector) Connect(context.Context) (driver.Conn, error) {
	opened, err := c.connect()
	if err != nil {
		return nil, err
	}
	return opened, nil
}

func (c *connector) connect() (_ *conn, err error) {
	defer export(&err, "")
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed.Load() {
		return nil, session.ErrClosed
	}
	if c.db == nil {
		c.db, err = session.Open(c.path, c.values)
		if err != nil {
			return nil, err
		}
	}
	options := session.Options{Functions: c.functions}
	if c.notice != nil {
		options.Notice = func(n session.Notice) {
			c.notice(Notice{Severity: n.Severity, Code: string(n.Code), Message: n.Message, Detail: n.Detail, Hint: n.Hint})
		}
	}
	s, err := c.db.NewSession(options)
	return &conn{connector: c, session: s}, err
}

// Close is called by sql.DB.Close, which leaves connections that are in use to us.
func (c *connector) Close() (err error) {
	defer export(&err, "")
	c.mu.Lock()
	c.closed.Store(true)
	db := c.db
	c.db = nil
	c.mu.Unlock()
	if db == nil {
		return nil
	}
	return db.Close()
}
