package settings

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/buffer"
)

func openPool(t *testing.T) *buffer.Pool {
	pool, err := buffer.Open(buffer.Config{Size: 1 << 20, Heap: true})
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func TestDocsListEverySetting(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	scopes := map[string]Scope{"read-only": Never, "open": AtOpen, "any time": Anytime}
	defaults, pool := Defaults(), openPool(t)
	var documented, known []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| (read-only|open|any time) \\| (.*?) \\|").FindAllStringSubmatch(string(page), -1) {
		setting, err := Lookup(row[1])
		require.NoError(t, err)
		assert.Equal(t, setting.Scope, scopes[row[2]], setting.Name)
		if literal, ok := strings.CutPrefix(row[3], "`"); ok {
			assert.Equal(t, setting.Show(&defaults, pool)+"`", literal, setting.Name)
		}
		documented = append(documented, row[1])
	}
	for _, setting := range All() {
		known = append(known, setting.Name)
	}
	assert.ElementsMatch(t, known, documented)
	assert.True(t, slices.IsSortedFunc(known, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }))
}

// RESET depends on this.
func TestEveryValueReadsBack(t *testing.T) {
	pool := openPool(t)
	for _, setting := range All() {
		if setting.Scope != Anytime {
			continue
		}
		for _, text := range append(slices.Clone(setting.Choices), setting.Show(new(Defaults()), pool)) {
			values := Defaults()
			require.NoError(t, values.Set(setting.Name, text))
			assert.Equal(t, text, setting.Show(&values, pool), setting.Name)
		}
	}
}

func TestResetRestoresAnyZone(t *testing.T) {
	for _, zone := range []string{"Europe/Berlin", "-8", "5.5", "UTC+3"} {
		initial, values := Defaults(), Defaults()
		require.NoError(t, initial.Configure("timezone", zone))
		require.NoError(t, values.Reset("timezone", &initial))
		assert.Equal(t, initial.Zone.String(), values.Zone.String())
	}
}

func TestQuantities(t *testing.T) {
	for _, c := range []struct{ name, text, shown string }{
		{"memory_limit", "2048", "2MB"},
		{"memory_limit", " 1.5 gb ", "1536MB"},
		{"memory_limit", "1048577B", "1048577B"},
		{"lock_timeout", "1500", "1500ms"},
		{"lock_timeout", "0.5h", "30min"},
		{"lock_timeout", "1e3", "1s"},
		{"lock_timeout", "0s", "0"},
	} {
		values := Defaults()
		require.NoError(t, values.Set(c.name, c.text))
		setting, err := Lookup(c.name)
		require.NoError(t, err)
		assert.Equal(t, c.shown, setting.Show(&values, nil))
	}
}

func TestBadValueChangesNothing(t *testing.T) {
	for name, texts := range map[string][]string{
		"memory_limit": {"", "MB", "1 parsec", "NaN", "Inf", "1e30", "-1"},
		"lock_timeout": {"soon", "25d", "-1ms", "nan ms"},
		"threads":      {"0", "1.5", "99999999999999999999"},
		"read_only":    {"maybe"},
		"disable":      {"all, no_such_shortcut"},
		"timezone":     {"", "../../etc/passwd"},
	} {
		for _, text := range texts {
			values := Defaults()
			err := values.Configure(name, text)
			require.Error(t, err, "%s = %q", name, text)
			assert.Equal(t, sqlerr.InvalidParameterValue, sqlerr.From(err).Code)
			assert.Equal(t, Defaults(), values)
		}
	}
}
