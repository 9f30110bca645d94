package function

import (
	"slices"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
)

// This file has the functions that put the elements of an array in order, or search them by it.

func appendPicked(out *vector.Vector, row int, elements *vector.Vector, picked []int32) error {
	first := out.Elems.Len()
	if err := out.Elems.AppendRows(elements, picked); err != nil {
		return err
	}
	return finishArray(out, row, first)
}

func reversing(*Env) rowFunc {
	var picked []int32
	return func(args arguments, row int, out *vector.Vector) error {
		from, to := args.bounds(0, row)
		picked = vector.Sized(picked, to-from)
		for i := range picked {
			picked[i] = int32(to - 1 - i)
		}
		return appendPicked(out, row, args[0].Elems, picked)
	}
}

// elementSorter sorts one array at a time.
type elementSorter struct {
	env      *Env
	sorter   order.Sorter
	elements vector.Vector // a view of the array
}

// sort returns the places in s.elements in order.
func (s *elementSorter) sort(array *vector.Vector, from, to int, direction order.Direction) ([]int32, error) {
	if err := s.env.claim(int64(to-from) * order.SorterRowBytes); err != nil {
		return nil, err
	}
	s.elements.Type = array.Elems.Type
	s.elements.View(array.Elems, from, to)
	places, _, err := s.sorter.SortUntil(s.env.Err, []*vector.Vector{&s.elements}, to-from, []order.Key{{Direction: direction}})
	return places, err
}

func sorting(env *Env) rowFunc {
	s := elementSorter{env: env}
	return func(args arguments, row int, out *vector.Vector) error {
		from, to := args.bounds(0, row)
		descending := args.intOr(1, row, 0)
		places, err := s.sort(args[0], from, to, order.Direction{Desc: descending != 0, NullsFirst: args.intOr(2, row, descending) != 0})
		if err != nil {
			return err
		}
		return appendPicked(out, row, &s.elements, places)
	}
}

// containment tests whether all or any of the elements of one argument are in another. NULL is in no array.
func containment(whole, part int, all bool) func(*Env) Kernel {
	// Up to this many elements on either side, comparing every pair beats a sort.
	const fewElements = 16
	return perRowWith(func(env *Env) rowFunc {
		s, w := elementSorter{env: env}, watch{env: env}
		return intResult(func(args arguments, row int) (_ int64, err error) {
			wholeFrom, wholeTo := args.bounds(whole, row)
			from, to := args.bounds(part, row)
			var sorted []int32
			if min(to-from, wholeTo-wholeFrom) > fewElements {
				sorted, err = s.sort(args[whole], wholeFrom, wholeTo, order.Direction{})
			}
			wanted := args[part].Elems
			for i := from; i < to && err == nil; i++ {
				found, compared := false, fewElements
				switch {
				case wanted.IsNull(i):
				case sorted != nil:
					_, found = slices.BinarySearchFunc(sorted, i, func(place int32, i int) int {
						return vector.Compare(&s.elements, int(place), wanted, i)
					})
				default:
					compared = wholeTo - wholeFrom
					for j := wholeFrom; j < wholeTo && !found; j++ {
						found = vector.Compare(wanted, i, args[whole].Elems, j) == 0
					}
				}
				if found != all {
					return vector.BoolLane(found), nil
				}
				err = w.spend(laneBytes * compared)
			}
			return vector.BoolLane(all), err
		})
	})
}
