// Package settings holds the one table of settings, which drives SET, SHOW, RESET, --set, the DSN and pg_settings.
// It is not supported API.
package settings

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/shmem"
	"github.com/minidb/minidb/storage/buffer"
)

// Values holds a value for every setting. A copy is independent of the original. Start from Defaults.
type Values struct {
	Pool          buffer.Config
	ReadOnly      bool
	Salvage       bool
	TempDirectory string // empty for the system's
	// TotalMemoryLimit is zero until it is set, or the database is opened. See SharedMemory.
	TotalMemoryLimit int64

	Zone            *time.Location
	Threads         int
	MemoryLimit     int64
	FrameNavigation bool

	LockTimeout      time.Duration // zero, here and below, for no limit
	StatementTimeout time.Duration
	IdleTimeout      time.Duration

	DefaultReadOnly     bool
	TransactionReadOnly bool
	DefaultIsolation    string
	Isolation           string

	BatchRows int
	Disabled  []string // never changed in place

	ApplicationName string
	MessageLevel    string
	SearchPath      string
	DateStyle       string
	ClientEncoding  string
	FloatDigits     int
}

// Defaults returns the values that hold where nothing was set.
func Defaults() Values {
	return Values{
		Zone:             time.UTC,
		Threads:          min(runtime.GOMAXPROCS(0), maxThreads),
		MemoryLimit:      defaultMemoryLimit(),
		LockTimeout:      30 * time.Second,
		DefaultIsolation: serializable,
		Isolation:        serializable,
		BatchRows:        vector.DefaultBatchRows,
		MessageLevel:     "notice",
		SearchPath:       `"$user", public`,
		DateStyle:        "ISO, MDY",
		ClientEncoding:   "UTF8",
		FloatDigits:      1,
	}
}

func defaultMemoryLimit() int64 { return max(shmem.TotalMemory()/2/megabyte*megabyte, minMemoryLimit) }

// SharedMemory returns total_memory_limit for a database that is being opened. Unless it was set, it leaves room for
// one statement of the memory_limit that the database is opened with.
func (v *Values) SharedMemory() int64 {
	return cmp.Or(v.TotalMemoryLimit, max(defaultMemoryLimit(), v.MemoryLimit))
}

// Scope tells when a setting can be changed.
type Scope uint8

// The scopes, each of which allows more than the one before.
const (
	Never Scope = iota
	AtOpen
	Anytime
)

// String names the scope as pg_settings.context does.
func (s Scope) String() string { return [...]string{"internal", "postmaster", "user"}[s] }

// Setting is a row of the table.
type Setting struct {
	Name        string
	Description string
	Scope       Scope
	Reported    bool // a server tells its clients of each change
	access
}

// access reads and writes a setting's place in Values.
type access struct {
	Type    string   // as pg_settings.vartype
	Choices []string // of an enum
	// parse leaves the values alone if it fails.
	parse func(v *Values, name, text string) error
	// format is nil for the buffer pool's settings, which the open pool reports.
	format func(v *Values) string
}

// All returns the settings, ordered by name.
func All() []*Setting { return table }

// Lookup finds a setting, ignoring case.
func Lookup(name string) (*Setting, error) {
	if i := slices.IndexFunc(table, func(s *Setting) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
		return table[i], nil
	}
	names := make([]string, len(table))
	for i, setting := range table {
		names[i] = setting.Name
	}
	err := sqlerr.New(sqlerr.UndefinedObject, "unrecognized configuration parameter %q", name)
	if strings.EqualFold(name, "tables") {
		return nil, err.WithHint(`In the shell, \dt lists the tables. Elsewhere, read information_schema.tables.`)
	}
	return nil, err.Suggest(name, names)
}

// Show returns the setting's value as SHOW prints it.
func (s *Setting) Show(v *Values, pool *buffer.Pool) string {
	if s.format == nil {
		text, _ := pool.Show(s.Name)
		return text
	}
	return s.format(v)
}

// Configure sets a value for a database that is yet to be opened.
func (v *Values) Configure(name, text string) error { return v.set(name, text, AtOpen) }

// Set sets a value in a running session.
func (v *Values) Set(name, text string) error { return v.set(name, text, Anytime) }

// Reset gives a setting of a running session the value that it has in initial.
func (v *Values) Reset(name string, initial *Values) error {
	setting, err := changeable(name, Anytime)
	if err != nil {
		return err
	}
	return setting.parse(v, setting.Name, setting.format(initial))
}

func (v *Values) set(name, text string, when Scope) error {
	setting, err := changeable(name, when)
	if err != nil {
		return err
	}
	return setting.parse(v, setting.Name, text)
}

func changeable(name string, when Scope) (*Setting, error) {
	setting, err := Lookup(name)
	switch {
	case err != nil:
		return nil, err
	case setting.Scope == Never:
		return nil, sqlerr.New(sqlerr.CantChangeRuntimeParam, "parameter %q cannot be changed", setting.Name)
	case setting.Scope < when:
		return nil, sqlerr.New(sqlerr.CantChangeRuntimeParam, "parameter %q cannot be changed while the database is open", setting.Name).
			WithHint("Give it with --set, or in the data source name.")
	}
	return setting, nil
}

// DisabledShortcuts returns the shortcuts among the names that are switched off.
func (v *Values) DisabledShortcuts() shortcut.Set {
	if len(v.Disabled) == 0 {
		return nil
	}
	return slices.DeleteFunc(shortcut.All(), func(one shortcut.Shortcut) bool {
		return !slices.Contains(v.Disabled, string(one)) && !slices.Contains(v.Disabled, allShortcuts)
	})
}

// Shows reports whether client_min_messages lets a message of a severity, such as NOTICE, through.
func (v *Values) Shows(severity string) bool {
	return slices.Index(messageLevels, strings.ToLower(severity)) >= slices.Index(messageLevels, v.MessageLevel)
}
