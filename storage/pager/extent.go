package pager

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/codec"
)

// maxPages keeps the offset of any page far within an int64.
const maxPages = 1 << 40

// Extent is the pages from First up to End.
type Extent struct{ First, End buffer.PageNo }

// Pages returns the number of pages.
func (e Extent) Pages() int { return int(e.End - e.First) }

// Set is a set of pages: extents in order, none empty, with a gap between each two.
type Set []Extent

// NewSet returns the union of extents, which it reorders and overwrites.
func NewSet(extents []Extent) Set {
	slices.SortFunc(extents, func(a, b Extent) int { return cmp.Compare(a.First, b.First) })
	set := Set(extents[:0])
	for _, e := range extents {
		switch last := len(set) - 1; {
		case e.First == e.End:
		case last >= 0 && e.First <= set[last].End:
			set[last].End = max(set[last].End, e.End)
		default:
			set = append(set, e)
		}
	}
	return slices.Clip(set)
}

// Pages returns the number of pages.
func (s Set) Pages() int {
	pages := 0
	for _, e := range s {
		pages += e.Pages()
	}
	return pages
}

// End returns the number after the last page.
func (s Set) End() buffer.PageNo {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].End
}

// Minus returns the pages of s that are not in other.
func (s Set) Minus(other Set) Set {
	var rest Set
	for _, e := range s {
		for len(other) > 0 && other[0].End <= e.First {
			other = other[1:]
		}
		for _, cut := range other {
			if cut.First >= e.End {
				break
			}
			if cut.First > e.First {
				rest = append(rest, Extent{e.First, cut.First})
			}
			e.First = cut.End
		}
		if e.First < e.End {
			rest = append(rest, e)
		}
	}
	return rest
}

// FirstGap returns the first place for so many pages that is not in s. Page zero must be in s.
func (s Set) FirstGap(pages int) Extent {
	i := 0
	for i+1 < len(s) && int(s[i+1].First-s[i].End) < pages {
		i++
	}
	return Extent{s[i].End, s[i].End + buffer.PageNo(pages)}
}

// Write writes the set.
func (s Set) Write(w *codec.Writer) {
	codec.List(w, s, func(e Extent) {
		w.Uint(uint64(e.First))
		w.Count(e.Pages())
	})
}

// ReadSet reads what Set.Write wrote.
func ReadSet(r *codec.Reader) Set {
	return NewSet(codec.ReadList(r, func() Extent {
		first := buffer.PageNo(r.Count(maxPages))
		return Extent{first, first + buffer.PageNo(r.Count(maxPages))}
	}))
}
