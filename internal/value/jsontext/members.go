package jsontext

import (
	"cmp"
	"slices"
	"strings"
)

// written is a member of an object whose output is at dst[from:to].
type written struct {
	key      string
	from, to int
}

// compareKeys is jsonb's order of the keys in an object: the shorter first, and then by bytes.
func compareKeys(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// sortMembers puts the members of one object, which are the end of dst, in the order of their keys.
// Of those with the same key it keeps the last. It returns how many are left.
func sortMembers(dst []byte, members []written) ([]byte, int) {
	inOrder := true
	for i := 1; i < len(members) && inOrder; i++ {
		inOrder = compareKeys(members[i-1].key, members[i].key) < 0
	}
	if inOrder {
		return dst, len(members)
	}
	start, end, kept := members[0].from, len(dst), 0
	slices.SortStableFunc(members, func(a, b written) int { return compareKeys(a.key, b.key) })
	for i, member := range members {
		if i+1 == len(members) || members[i+1].key != member.key {
			dst = append(dst, dst[member.from:member.to]...)
			kept++
		}
	}
	return append(dst[:start], dst[end:]...), kept
}

// number is a JSON number taken apart. Its value is 0.wholefraction times 10^point.
type number struct {
	negative        bool
	whole, fraction string
	point           int64
}

// mostExponent is where an exponent stops being counted. It is far beyond any that jsonb takes.
const mostExponent = 1e17

func splitNumber(word string) number {
	var n number
	word, n.negative = strings.CutPrefix(word, "-")
	if e := strings.IndexAny(word, "eE"); e >= 0 {
		for _, digit := range []byte(strings.TrimLeft(word[e+1:], "+-")) {
			n.point = min(10*n.point+int64(digit-'0'), mostExponent)
		}
		if word[e+1] == '-' {
			n.point = -n.point
		}
		word = word[:e]
	}
	n.whole, n.fraction, _ = strings.Cut(word, ".")
	n.point += int64(len(n.whole))
	return n
}

func (n number) digits() int64 { return int64(len(n.whole) + len(n.fraction)) }

// digit returns the digit at a place, which counts from the first that was written. Those outside are zeros.
func (n number) digit(place int64) byte {
	switch {
	case place < 0 || place >= n.digits():
		return '0'
	case place < int64(len(n.whole)):
		return n.whole[place]
	}
	return n.fraction[place-int64(len(n.whole))]
}

// significant returns the places from the first digit that is not zero to just after the last. They are equal for zero.
func (n number) significant() (from, to int64) {
	to = n.digits()
	for from < to && n.digit(from) == '0' {
		from++
	}
	for from < to && n.digit(to-1) == '0' {
		to--
	}
	return from, to
}
