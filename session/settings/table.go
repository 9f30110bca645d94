package settings

import (
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb/analyze/rewrite"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
)

const (
	// ServerVersion is the release of PostgreSQL whose dialect minidb speaks. Clients choose their queries by it.
	ServerVersion    = "18.0"
	serverVersionNum = "180000"

	megabyte = 1 << 20
	// minMemoryLimit leaves room for a few batches.
	minMemoryLimit = megabyte
	maxThreads     = 1024
	maxBatchRows   = 1 << 16

	serializable = "serializable"
	allShortcuts = "all"
)

var (
	isolationLevels = []string{serializable, "repeatable read", "read committed", "read uncommitted"}
	messageLevels   = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"}
)

var table = []*Setting{
	{"application_name", "A name for the client.", Anytime, true,
		freeText(func(v *Values) *string { return &v.ApplicationName })},
	{"batch_rows", "The most rows that operators hand on at a time. For tests.", Anytime, false,
		integer(1, maxBatchRows, func(v *Values) *int { return &v.BatchRows })},
	{"bytea_output", "How bytea is printed.", Anytime, false, fixed("enum", "hex")},
	{"client_encoding", "The encoding of the client's text.", Anytime, true,
		access{Type: "string", parse: parseEncoding, format: func(v *Values) string { return v.ClientEncoding }}},
	{"client_min_messages", "The least severe messages that are shown.", Anytime, false,
		choice(messageLevels, func(v *Values) *string { return &v.MessageLevel })},
	{"DateStyle", "How dates are printed and read.", Anytime, true,
		access{Type: "string", parse: parseDateStyle, format: func(v *Values) string { return v.DateStyle }}},
	{"default_transaction_isolation", "The isolation level of new transactions.", Anytime, false,
		choice(isolationLevels, func(v *Values) *string { return &v.DefaultIsolation })},
	{"default_transaction_read_only", "Whether new transactions are read-only.", Anytime, true,
		boolean(func(v *Values) *bool { return &v.DefaultReadOnly })},
	{"disable", "Shortcuts and rewrites to switch off. For tests.", Anytime, false,
		access{Type: "string", parse: parseDisabled, format: func(v *Values) string { return strings.Join(v.Disabled, ", ") }}},
	{"extra_float_digits", "Accepted for drivers: floats always print in their shortest exact form.", Anytime, false,
		integer(1, 3, func(v *Values) *int { return &v.FloatDigits })},
	{"huge_pages", "Whether the buffer pool uses huge pages.", AtOpen, false, ofPool("enum", "off", "transparent", "try", "on")},
	{"huge_pages_status", "The kind of pages that the buffer pool got.", Never, false, ofPool("string")},
	{"idle_in_transaction_session_timeout", "How long a server's client may sit idle in a transaction.", Anytime, false,
		duration(func(v *Values) *time.Duration { return &v.IdleTimeout })},
	{"in_hot_standby", "The database is no replica.", Never, true, fixed("bool", "off")},
	{"integer_datetimes", "Times are held as integers.", Never, true, fixed("bool", "on")},
	{"IntervalStyle", "How intervals are printed.", Anytime, true, fixed("enum", "postgres")},
	{"is_superuser", "There are no roles.", Never, true, fixed("bool", "off")},
	{"lock_timeout", "How long a statement waits to become the writer.", Anytime, false,
		duration(func(v *Values) *time.Duration { return &v.LockTimeout })},
	{"max_identifier_length", "For drivers: the longest name that PostgreSQL keeps whole.", Never, false, fixed("integer", "63")},
	{"max_index_keys", "For drivers: the most columns in one of PostgreSQL's keys.", Never, false, fixed("integer", "32")},
	{"memory_limit", "The memory that one statement may hold outside the buffer pool.", Anytime, false,
		size(minMemoryLimit, func(v *Values) *int64 { return &v.MemoryLimit })},
	{"numa", "The memory nodes that hold the buffer pool.", AtOpen, false, ofPool("string")},
	{"numa_interleave", "How the buffer pool is spread over memory nodes.", AtOpen, false, ofPool("enum", "buffers", "pages")},
	{"numa_status", "Where the buffer pool was placed, and why.", Never, false, ofPool("string")},
	{"pattern_navigation", "How far PREV and NEXT reach in a window's pattern.", Anytime, false,
		toggle("partition", "frame", func(v *Values) *bool { return &v.FrameNavigation })},
	{"read_only", "Whether the database is open for reading only.", AtOpen, false,
		boolean(func(v *Values) *bool { return &v.ReadOnly })},
	{"salvage", "Whether to open a database whose log is missing, damaged or another's.", AtOpen, false,
		boolean(func(v *Values) *bool { return &v.Salvage })},
	{"search_path", "Accepted for drivers: names are looked up in pg_temp, pg_catalog and public.", Anytime, true,
		freeText(func(v *Values) *string { return &v.SearchPath })},
	{"server_encoding", "The encoding of stored text.", Never, true, fixed("string", "UTF8")},
	{"server_version", "The release of PostgreSQL whose dialect is spoken.", Never, true, fixed("string", ServerVersion)},
	{"server_version_num", "The same, as a number.", Never, false, fixed("integer", serverVersionNum)},
	{"shared_buffers", "The size of the buffer pool.", AtOpen, false, ofPool("string")},
	{"shared_buffers_populate", "Whether the buffer pool is made resident at open.", AtOpen, false, ofPool("bool")},
	{"standard_conforming_strings", "A backslash in a plain string is an ordinary character.", Anytime, true, fixed("bool", "on")},
	{"statement_timeout", "How long a statement may run.", Anytime, false,
		duration(func(v *Values) *time.Duration { return &v.StatementTimeout })},
	{"temp_directory", "Where temporary files go.", AtOpen, false,
		freeText(func(v *Values) *string { return &v.TempDirectory })},
	{"threads", "The most workers that one statement uses.", Anytime, false,
		integer(1, maxThreads, func(v *Values) *int { return &v.Threads })},
	{"TimeZone", "The zone in which a timestamptz is printed and read.", Anytime, true,
		access{Type: "string", parse: parseZone, format: func(v *Values) string { return v.Zone.String() }}},
	{"total_memory_limit", "The memory that all statements together may hold outside the buffer pool.", AtOpen, false,
		size(minMemoryLimit, func(v *Values) *int64 { return &v.TotalMemoryLimit })},
	{"transaction_isolation", "The isolation level of the current transaction.", Anytime, false,
		choice(isolationLevels, func(v *Values) *string { return &v.Isolation })},
	{"transaction_read_only", "Whether the current transaction is read-only.", Anytime, false,
		boolean(func(v *Values) *bool { return &v.TransactionReadOnly })},
}

func parseZone(v *Values, name, text string) error {
	zone, err := datetime.LoadZone(text)
	if err != nil {
		return invalidValue(name, text)
	}
	v.Zone = zone
	return nil
}

// parseEncoding also takes SQL_ASCII, which asks for no conversion and is what psql sends in the C locale.
func parseEncoding(v *Values, name, text string) error {
	switch strings.ToUpper(strings.NewReplacer("-", "", "_", "", "'", "").Replace(text)) {
	case "UTF8", "UNICODE":
		v.ClientEncoding = "UTF8"
	case "SQLASCII":
		v.ClientEncoding = "SQL_ASCII"
	default:
		return unsupportedValue(name, text, "UTF8")
	}
	return nil
}

func parseDateStyle(v *Values, name, text string) error {
	for _, word := range splitList(text) {
		if word != "iso" && word != "mdy" && word != "us" {
			return unsupportedValue(name, text, v.DateStyle)
		}
	}
	return nil
}

func parseDisabled(v *Values, name, text string) error {
	names := splitList(text)
	for _, shortcut := range names {
		if shortcut != allShortcuts && !slices.Contains(Shortcuts(), shortcut) {
			return invalidValue(name, shortcut).WithHint("Available values: all, %s.", strings.Join(Shortcuts(), ", "))
		}
	}
	v.Disabled = names
	return nil
}

// Shortcuts returns the names that the setting "disable" takes.
func Shortcuts() []string {
	names := slices.Clone(rewrite.Names())
	for _, one := range shortcut.All() {
		names = append(names, string(one))
	}
	return names
}

func splitList(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' })
}

func unsupportedValue(name, text, supported string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "value %q for parameter %q is not supported", text, name).
		WithHint("The only value is %q.", supported)
}
