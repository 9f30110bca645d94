// Package shortcut names the engine's optional fast paths, so that a test can turn each off and compare results.
// It is not supported API.
package shortcut

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Shortcut is a fast path that never changes a result.
type Shortcut string

// Set is a list of shortcuts.
type Set []Shortcut

var registered Set

// Register declares a shortcut. A package calls it to initialise a variable.
func Register(name string) Shortcut {
	registered = append(registered, Shortcut(name))
	return Shortcut(name)
}

// All returns every shortcut, sorted by name.
func All() Set { return slices.Sorted(slices.Values(registered)) }

// Has reports whether the set holds one.
func (s Set) Has(one Shortcut) bool { return slices.Contains(s, one) }

// Parse reads a list of names separated by commas, or "all".
func Parse(list string) (Set, error) {
	var set Set
	for name := range strings.SplitSeq(list, ",") {
		switch name := strings.ToLower(strings.TrimSpace(name)); {
		case name == "":
		case name == "all":
			set = append(set, All()...)
		case registered.Has(Shortcut(name)):
			set = append(set, Shortcut(name))
		default:
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized shortcut "%s"`, name).
				WithHint("The shortcuts are %s.", All())
		}
	}
	return set, nil
}

func (s Set) String() string {
	names := make([]string, len(s))
	for i, one := range s {
		names[i] = string(one)
	}
	return strings.Join(names, ", ")
}
