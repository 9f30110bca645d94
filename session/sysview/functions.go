package sysview

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session/settings"
	"github.com/minidb/minidb/shmem"
)

// sessionFunction is called once a row, which suits functions that are called once a statement.
type sessionFunction struct {
	name       string
	args       []types.Type
	result     types.Type
	volatility function.Volatility
	call       implementation
}

type implementation func(s *Source, args row) (vector.Value, error)

func of(list ...types.Type) []types.Type { return list }

var sessionFunctions = []sessionFunction{
	{"current_catalog", nil, types.Text, function.Stable, database},
	{"current_database", nil, types.Text, function.Stable, database},
	{"current_role", nil, types.Text, function.Stable, user},
	{"current_schema", nil, types.Text, function.Stable, always(text(PublicSchema))},
	{"current_schemas", of(types.Bool), types.Text.ArrayOf(), function.Stable, currentSchemas},
	{"current_setting", of(types.Text), types.Text, function.Stable, currentSetting},
	{"current_setting", of(types.Text, types.Bool), types.Text, function.Stable, currentSetting},
	{"current_user", nil, types.Text, function.Stable, user},
	{"parse_ident", of(types.Text), types.Text.ArrayOf(), function.Immutable, parseIdent},
	{"parse_ident", of(types.Text, types.Bool), types.Text.ArrayOf(), function.Immutable, parseIdent},
	{"pg_backend_pid", nil, types.Int4, function.Stable, func(s *Source, _ row) (vector.Value, error) { return number(s.ID), nil }},
	{EvictAllName, nil, types.Text, function.Volatile, evictAllRecord},
	{"pg_encoding_to_char", of(types.Int4), types.Text, function.Stable, always(text("UTF8"))},
	{"pg_get_userbyid", of(types.Int8), types.Text, function.Stable, user},
	{"pg_is_in_recovery", nil, types.Bool, function.Stable, always(boolean(false))},
	{"pg_numa_available", nil, types.Bool, function.Stable, func(*Source, row) (vector.Value, error) { return boolean(shmem.Available()), nil }},
	{"pg_size_pretty", of(types.Int8), types.Text, function.Immutable, prettySize},
	{"pg_sleep", of(types.Float8), types.Text, function.Volatile, sleep},
	{"session_user", nil, types.Text, function.Stable, user},
	{"set_config", of(types.Text, types.Text, types.Bool), types.Text, function.Volatile, setConfig},
	{"user", nil, types.Text, function.Stable, user},
	{"version", nil, types.Text, function.Stable,
		always(text(fmt.Sprintf("PostgreSQL %s (minidb) on %s-%s", settings.ServerVersion, runtime.GOARCH, runtime.GOOS)))},
}

var functionsByName = sync.OnceValue(func() map[string][]sessionFunction {
	byName := map[string][]sessionFunction{}
	for _, f := range slices.Concat(sessionFunctions, objectFunctions, activityFunctions, procedureFunctions()) {
		byName[f.name] = append(byName[f.name], f)
	}
	return byName
})

// Function resolves a call of a function that needs the session. It returns nil if none has that name.
func (s *Source) Function(name string, args []types.Type) (*function.Scalar, error) {
	var overloads []*function.Scalar
	for _, f := range functionsByName()[name] {
		overloads = append(overloads, s.bind(f))
	}
	if overloads == nil {
		return nil, nil
	}
	given := make([]function.Arg, len(args))
	for i, t := range args {
		given[i].Type = t
	}
	return function.Resolve(name, given, overloads...)
}

// IsFunction reports whether a name is that of a function that needs the session.
func IsFunction(name string) bool { return functionsByName()[name] != nil || name == EvictAllName }

func (s *Source) bind(f sessionFunction) *function.Scalar {
	// format_type alone takes a NULL, for a type without modifiers.
	strict := f.name != "format_type"
	kernel := func(args []*vector.Vector, n int, out *vector.Vector) error {
		out.Reset()
		values := make(row, len(args))
		for i := range n {
			for j, arg := range args {
				values[j] = arg.Value(i)
			}
			if strict && slices.ContainsFunc(values, func(v vector.Value) bool { return v.Null }) {
				out.AppendNulls(1)
				continue
			}
			result, err := f.call(s, values)
			if err != nil {
				return err
			}
			if err := out.AppendValue(result); err != nil {
				return err
			}
		}
		return nil
	}
	return &function.Scalar{
		Name: f.name, Args: f.args, Result: f.result, Strict: strict, Volatility: f.volatility,
		NewKernel: func(*function.Env) function.Kernel { return kernel },
	}
}

func always(value vector.Value) implementation {
	return func(*Source, row) (vector.Value, error) { return value, nil }
}

func database(s *Source, _ row) (vector.Value, error) { return text(s.Database), nil }

func user(s *Source, _ row) (vector.Value, error) { return text(s.User), nil }

func currentSchemas(_ *Source, args row) (vector.Value, error) {
	if withImplicit := args[0].Lane != 0; withImplicit {
		return texts([]string{TempSchema, catalogSchema, PublicSchema}), nil
	}
	return texts([]string{PublicSchema}), nil
}

func currentSetting(s *Source, args row) (vector.Value, error) {
	setting, err := settings.Lookup(args[0].Text)
	switch {
	case err == nil:
		return text(setting.Show(s.Settings, s.Pool)), nil
	case len(args) > 1 && args[1].Lane != 0:
		return null, nil
	}
	return null, err
}

// Change is a call of set_config. It takes effect when its statement ends, since workers share the settings until then.
type Change struct {
	Name, Value string
	Local       bool
}

// Changes returns the calls of set_config so far.
func (s *Source) Changes() []Change {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changes
}

func setConfig(s *Source, args row) (vector.Value, error) {
	change := Change{Name: args[0].Text, Value: args[1].Text, Local: args[2].Lane != 0}
	setting, err := settings.Lookup(change.Name)
	if err != nil {
		return null, err
	}
	trial := *s.Settings
	if err := trial.Set(change.Name, change.Value); err != nil {
		return null, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes = append(s.changes, change)
	return text(setting.Show(&trial, s.Pool)), nil
}

func evictAllRecord(s *Source, _ row) (vector.Value, error) {
	evicted, err := s.Pool.EvictAll()
	return text(fmt.Sprintf("(%d,%d,%d)", evicted.Evicted, evicted.Flushed, evicted.Skipped)), err
}

// prettySize takes the smallest unit that gives a number below 10240, as PostgreSQL does.
func prettySize(_ *Source, args row) (vector.Value, error) {
	const limit = 10 << 10
	size := args[0].Lane
	if -limit < size && size < limit {
		return text(strconv.FormatInt(size, 10) + " bytes"), nil
	}
	units := []string{"kB", "MB", "GB", "TB", "PB"}
	halves := size / 512
	for len(units) > 1 && max(halves, -halves) >= 2*limit-1 {
		halves, units = halves/1024, units[1:]
	}
	return text(strconv.FormatInt(halves/2+halves%2, 10) + " " + units[0]), nil
}

func sleep(s *Source, args row) (vector.Value, error) {
	const longest = 1e9 // seconds, which a Duration holds
	select {
	case <-time.After(time.Duration(min(args[0].Float(), longest) * float64(time.Second))):
		return text(""), nil
	case <-s.Context.Done():
		return null, s.Context.Err()
	}
}
