// Package session runs statements on a database, and keeps each client's settings, transaction and prepared statements.
// It is not supported API.
//
// A Database is safe for concurrent use. A Session, with its results and appenders, serves one goroutine at a time,
// but Close and Progress may be called from any.
package session

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session/command"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/session/settings"
	"github.com/minidb/minidb/session/sysview"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/vfs"
)

// ErrClosed reports the use of a session after it, or its database, was closed.
var ErrClosed = sqlerr.New(sqlerr.ConnectionDoesNotExist, "the connection to the database is closed")

// Database is an open database, shared by its sessions.
type Database struct {
	store   *storage.DB
	initial settings.Values
	memory  *memory.Pool
	live    *live.Views
	// stopClocks ends the goroutine that moves the watermarks of quiet live views.
	stopClocks func()

	mu       sync.Mutex
	sessions map[*Session]bool // nil once closed
	lastID   int32
}

// Open opens or creates the database file at path, or a temporary database if path is empty.
// Its sessions start with the given settings.
func Open(path string, values settings.Values) (*Database, error) { return OpenOn(nil, path, values) }

// OpenOn is Open on a file system that a test can break. Nil is the operating system's.
func OpenOn(fs vfs.FS, path string, values settings.Values) (db *Database, err error) {
	defer sqlerr.Recover(&err)
	if strings.HasPrefix(path, "file:") {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "%q is a URI, where the path of a database is needed", path).
			WithHint("Leave out file:, or for a file that has such a name write ./%s.", path)
	}
	if values.TempDirectory != "" {
		if info, err := os.Stat(values.TempDirectory); err != nil || !info.IsDir() {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "temp_directory %q is not a directory", values.TempDirectory)
		}
	}
	values.TotalMemoryLimit = values.SharedMemory()
	store, err := storage.Open(path, storage.Options{
		ReadOnly: values.ReadOnly, Salvage: values.Salvage, Pool: values.Pool, TempDirectory: values.TempDirectory, FS: fs,
	})
	if err != nil {
		return nil, err
	}
	db = &Database{store: store, initial: values, memory: memory.NewPool(values.TotalMemoryLimit), sessions: map[*Session]bool{}}
	if err := db.startLiveViews(); err != nil {
		return nil, cmp.Or(err, store.Close())
	}
	return db, nil
}

// Close cancels what is running, closes every session and releases the database. A second call does nothing.
func (db *Database) Close() (err error) {
	defer sqlerr.Recover(&err)
	db.mu.Lock()
	sessions, open := slices.Collect(maps.Keys(db.sessions)), db.sessions != nil
	db.sessions = nil
	db.mu.Unlock()
	if !open {
		return nil
	}
	// All are stopped first, or one that waits to write would start when the writer is rolled back.
	for _, s := range sessions {
		s.stop()
	}
	for _, s := range sessions {
		err = cmp.Or(err, s.Close())
	}
	db.stopClocks()
	db.live.Close()
	return cmp.Or(err, db.store.Close())
}

// Options describe a session's client.
type Options struct {
	// Files are those that statements may read and write. Nil allows all that the process can reach.
	Files fileio.Access
	// CopyIn and CopyOut are called when a COPY FROM STDIN or TO STDOUT starts. Where nil, it is refused.
	CopyIn  func(CopyFormat) (io.Reader, error)
	CopyOut func(CopyFormat) (io.Writer, error)
	// Notice, if set, gets each notice while its statement runs. It must not call the session.
	Notice func(Notice)
	// User and Database are what current_user and current_database() give.
	User, Database string
	// Address is where a client of the server connects from, and Terminate hangs up on it from any goroutine.
	Address   netip.AddrPort
	Terminate func()
	// ReadOnly makes the database one that this session cannot change.
	ReadOnly bool
	// Settings replace the database's, also for RESET.
	Settings []Assignment
	// Functions are the program's own, in Go.
	Functions GoFunctions
	// Remote, if set, takes the place of the database.
	Remote Remote
}

// Remote is another engine that holds the tables and runs the queries.
type Remote = command.Remote

// Assignment gives a setting a value.
type Assignment struct{ Name, Value string }

// CopyFormat describes the data of a COPY.
type CopyFormat = command.CopyFormat

// Notice is a message that does not stop its statement.
type Notice struct {
	Severity string // NOTICE or WARNING
	*sqlerr.Error
}

// NewSession starts a session.
func (db *Database) NewSession(options Options) (*Session, error) {
	options.User, options.Database = cmp.Or(options.User, sysview.DatabaseName), cmp.Or(options.Database, sysview.DatabaseName)
	if options.Files == nil {
		options.Files = fileio.Anywhere{}
	}
	s := &Session{db: db, options: options, initial: db.initial, prepared: map[string]*Prepared{}, results: map[*Result]bool{}}
	s.cursors = map[string]*cursor{}
	if options.ReadOnly || s.initial.ReadOnly {
		// Clients that look for a server to write to go by the default.
		s.initial.ReadOnly, s.initial.DefaultReadOnly = true, true
	}
	for _, assignment := range options.Settings {
		if err := s.initial.Set(assignment.Name, assignment.Value); err != nil {
			return nil, err
		}
	}
	s.adopt(s.initial)
	s.client = command.Client{
		Files:      options.Files,
		CopyIn:     options.CopyIn,
		CopyOut:    options.CopyOut,
		Notify:     func(notice *sqlerr.Error) { s.notify("NOTICE", notice) },
		Registered: map[string]rowsource.Relation{},
		Functions:  options.Functions,
		Remote:     options.Remote,
		Warn:       func(warning *sqlerr.Error) { s.notify("WARNING", warning) },
		LiveViews:  db.live,
		LetGo:      s.letGo,
	}

	db.mu.Lock()
	defer db.mu.Unlock()
	if db.sessions == nil {
		return nil, ErrClosed
	}
	s.lifetime, s.stop = context.WithCancel(context.Background())
	s.conn = db.store.Connect(func(value vector.Value) string { return textio.Format(value, s.settings.Zone) })
	s.memory = db.memory.NewBudget(db.initial.TotalMemoryLimit)
	if options.ReadOnly {
		s.conn.ForbidWriting()
	}
	db.lastID++
	s.activity.Activity = sysview.Activity{ID: db.lastID, User: options.User, Address: options.Address, Start: time.Now()}
	s.noteState()
	db.sessions[s] = true
	return s, nil
}

func (db *Database) forget(s *Session) {
	db.mu.Lock()
	defer db.mu.Unlock()
	delete(db.sessions, s)
}
