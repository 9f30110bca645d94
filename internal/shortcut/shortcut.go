// Package shortcut names the engine's optional fast paths, so that a test can turn each off and compare results.
// It is not supported API.
package shortcut

import (
	"slices"
	"strings"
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

func (s Set) String() string {
	names := make([]string, len(s))
	for i, one := range s {
		names[i] = string(one)
	}
	return strings.Join(names, ", ")
}
