package function

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (a arguments) bounds(arg, row int) (from, to int) {
	if a[arg].IsNull(row) {
		return 0, 0
	}
	return vector.SpanBounds(a.int(arg, row))
}

func (r registry) defineArrays() {
	s, i, b, array, element := types.Text, types.Int4, types.Bool, anyArray, anyElement
	r.define(ArrayConstructor, "an array of the values", takes(element).repeated().gives(array, constructArrays).nonStrict())
	r.define(Subscript, "an element, counted from 1, or NULL", takes(array, types.Int8).gives(element, subscript).safe())
	r.define(Slice, "the elements between two positions", takes(array, types.Int8, types.Int8).gives(array, sharingElements(slice)).safe())
	r.define("trim_array", "an array without its last n elements", takes(array, i).gives(array, sharingElements(trimArray)))
	r.define("cardinality", "the number of elements", takes(array).gives(i, perRow(intResult(
		func(args arguments, row int) (int64, error) { return args.int(0, row) & vector.MaxLength, nil }))).safe())
	r.define("array_length array_upper", "the number of elements in dimension 1, or NULL if there is none",
		takes(array, i).gives(i, dimension(vector.MaxLength)).safe())
	r.define("array_lower", "1, or NULL for an empty array", takes(array, i).gives(i, dimension(1)).safe())
	r.define("array_ndims", "1, or NULL for an empty array", takes(array).gives(i, dimension(1)).safe())

	r.define("array_dims", "the bounds as text, or NULL for an empty array", takes(array).gives(s, perRow(describeBounds)).safe())
	r.define("array_fill", "an array of one value, whose length is the one element of the second argument",
		takes(element, i.ArrayOf()).gives(array, everyRow(withEnv(fillArray))).nonStrict())

	joined := everyRow(func(*Env) rowFunc { return concatenateArrays })
	r.define("|| array_cat", "two arrays joined", takes(array, array).gives(array, joined).nonStrict())
	r.define("|| array_append", "an array with an element at its end", takes(array, element).gives(array, joined).nonStrict())
	r.define("|| array_prepend", "an array with an element at its start", takes(element, array).gives(array, joined).nonStrict())
	r.define("array_remove", "an array without the elements that equal a value",
		takes(array, element).gives(array, strictInFirstWith(withEnv(substitute))).nonStrict())
	r.define("array_replace", "an array with one value replaced by another",
		takes(array, element, element).gives(array, strictInFirstWith(withEnv(substitute))).nonStrict())
	r.define("array_position", "where a value first occurs, or NULL",
		takes(array, element).gives(i, strictInFirst(firstPosition)).nonStrict(),
		takes(array, element, i).gives(i, strictInFirst(firstPosition)).nonStrict())
	r.define("width_bucket", "", takes(element, array).gives(i, perRow(intResult(thresholdsReached))))
	r.define("array_positions", "everywhere that a value occurs",
		takes(array, element).gives(i.ArrayOf(), strictInFirst(allPositions)).nonStrict())
	r.define("array_reverse", "the elements in reverse order", takes(array).gives(array, perRowWith(reversing)))
	for _, params := range [][]types.Type{{array}, {array, b}, {array, b, b}} {
		r.define("array_sort", "the elements in order; the flags are descending and NULLs first",
			takes(params...).gives(array, perRowWith(sorting)))
	}
	r.define("@>", "whether an array has every element of another, or a JSON value contains another",
		takes(array, array).gives(b, containment(0, 1, true)).safe())
	r.define("<@", "whether every element of an array is in another, or a JSON value is contained in another",
		takes(array, array).gives(b, containment(1, 0, true)).safe())
	r.define("&&", "whether two arrays share an element", takes(array, array).gives(b, containment(0, 1, false)).safe())

	r.define("array_to_string", "the elements joined by a delimiter, with an optional text for NULL",
		takes(array, s).gives(s, everyRow(joinElements)).stable(), takes(array, s, s).gives(s, everyRow(joinElements)).nonStrict().stable())
	for _, signature := range []overload{takes(s, s), takes(s, s, s)} {
		const doc = "the fields between delimiters, with an optional text for NULL"
		split := signature.gives(s.ArrayOf(), strictInFirstWith(withEnv(splitText))).nonStrict()
		r.define("string_to_array", doc, split)
		r.define("string_to_table", doc, split.asSet(s))
	}
}

// addRow adds a row that is not NULL to a vector with one lane, and returns its number.
func addRow(v *vector.Vector) int {
	v.Data = append(v.Data, 0)
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, false)
	}
	return v.Len() - 1
}

// finishArray gives a row the elements that were added from the first on.
func finishArray(out *vector.Vector, row, first int) error {
	out.Data[row] = vector.Span(first, out.Elems.Len()-first)
	return errorIf(out.Elems.Len() > maxBatchElements || len(out.Elems.Bytes) > vector.MaxLength, vector.ErrTooLong)
}

func constructArrays(env *Env) Kernel {
	pool := argumentPool{env: env}
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if err := pool.load(args, n); err != nil {
			return err
		}
		out.Resize(n)
		for row := range n {
			out.Data[row] = vector.Span(row*len(args), len(args))
			for arg := range args {
				pool.pick(arg, row)
			}
		}
		return pool.appendPicked(out.Elems)
	}
}

func subscript(*Env) Kernel {
	var elements []int32
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		elements = vector.Sized(elements, n)
		for row, index := range args[1].Data[:n] {
			from, to := arguments(args).bounds(0, row)
			elements[row] = vector.NoRow
			if index >= 1 && index <= int64(to-from) && !args[1].IsNull(row) {
				elements[row] = int32(from + int(index) - 1)
			}
		}
		out.GatherOrNull(args[0].Elems, elements)
		return nil
	}
}

// sharingElements makes the kernel of a function that gives a stretch of its first argument.
func sharingElements(span func(args arguments, row int) (int64, error)) func(*Env) Kernel {
	spans := strictRows(nil, intResult(span))
	return stateless(func(args []*vector.Vector, n int, out *vector.Vector) error {
		err := spans(args, n, out)
		out.ShareHeap(args[0])
		return err
	})
}

func slice(args arguments, row int) (int64, error) {
	from, to := args.bounds(0, row)
	lower, upper := max(args.int(1, row), 1), min(args.int(2, row), int64(to-from))
	if lower > upper {
		return 0, nil
	}
	return vector.Span(from+int(lower)-1, int(upper-lower)+1), nil
}

func trimArray(args arguments, row int) (int64, error) {
	from, to := args.bounds(0, row)
	n := int(args.int(1, row))
	if n < 0 || n > to-from {
		return 0, sqlerr.New(sqlerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", to-from)
	}
	return vector.Span(from, to-from-n), nil
}

// dimension gives an array's length, or most if that is less.
func dimension(most int) func(*Env) Kernel {
	return perRow(func(args arguments, row int, out *vector.Vector) error {
		from, to := args.bounds(0, row)
		out.Data[row] = int64(min(to-from, most))
		if from == to || args.intOr(1, row, 1) != 1 {
			out.SetNull(row)
		}
		return nil
	})
}

func describeBounds(args arguments, row int, out *vector.Vector) error {
	if from, to := args.bounds(0, row); from < to {
		out.SetString(row, fmt.Sprintf("[1:%d]", to-from))
	} else {
		out.SetNull(row)
	}
	return nil
}

func fillArray(env *Env, args arguments, row int, out *vector.Vector) error {
	from, to := args.bounds(1, row)
	switch {
	case args[1].IsNull(row) || from < to && args[1].Elems.IsNull(from):
		return sqlerr.New(sqlerr.NullValueNotAllowed, "dimension values cannot be null")
	case to-from > 1:
		return sqlerr.Unsupported("a multidimensional array")
	case from == to:
		return nil
	}
	n, first := args[1].Elems.Data[from], out.Elems.Len()
	if n < 0 || n > maxBatchElements {
		return vector.ErrTooLong
	}
	if err := env.makeElementRoom(out.Elems, int(n), 0); err != nil {
		return err
	}
	// The copies share one text, if it is one.
	if err := out.Elems.AppendRows(args[0], slices.Repeat([]int32{int32(row)}, int(n))); err != nil {
		return err
	}
	return finishArray(out, row, first)
}

func concatenateArrays(args arguments, row int, out *vector.Vector) error {
	if args[0].Type.Array && args[1].Type.Array && args[0].IsNull(row) && args[1].IsNull(row) {
		out.SetNull(row)
		return nil
	}
	first := out.Elems.Len()
	for i, source := range args {
		from, to := row, row+1
		if source.Type.Array {
			from, to = args.bounds(i, row)
			source = source.Elems
		}
		if err := out.Elems.AppendRange(source, from, to); err != nil {
			return err
		}
	}
	return finishArray(out, row, first)
}

// substitute replaces the elements that equal the second argument by the third, or by nothing.
func substitute(env *Env, args arguments, row int, out *vector.Vector) (err error) {
	from, to := args.bounds(0, row)
	first, w := out.Elems.Len(), watch{env: env}
	for i := from; i < to && err == nil; i++ {
		if vector.Compare(args[0].Elems, i, args[1], row) != 0 {
			err = out.Elems.AppendRange(args[0].Elems, i, i+1)
		} else if len(args) > 2 {
			err = appendElement(env, out.Elems, args[2], row)
		}
		if err == nil {
			err = w.spend(laneBytes)
		}
	}
	if err != nil {
		return err
	}
	return finishArray(out, row, first)
}

// appendElement copies a row that may be copied many times.
func appendElement(env *Env, elements, src *vector.Vector, row int) error {
	if err := env.claim(int64(laneBytes*elements.Len()+len(elements.Bytes)) + src.Width(row, row+1)); err != nil {
		return err
	}
	return elements.AppendRange(src, row, row+1)
}

func firstPosition(args arguments, row int, out *vector.Vector) error {
	from, to := args.bounds(0, row)
	// PostgreSQL looks at the start only once it knows that the search can succeed.
	if len(args) > 2 && args[2].IsNull(row) && from < to && (!args[1].IsNull(row) || args[0].Elems.Slice(from, to).HasNulls()) {
		return sqlerr.New(sqlerr.NullValueNotAllowed, "initial position must not be null")
	}
	for i := from + int(max(args.intOr(2, row, 1), 1)) - 1; from <= i && i < to; i++ {
		if vector.Compare(args[0].Elems, i, args[1], row) == 0 {
			out.Data[row] = int64(i-from) + 1
			return nil
		}
	}
	out.SetNull(row)
	return nil
}

func allPositions(args arguments, row int, out *vector.Vector) error {
	from, to := args.bounds(0, row)
	first := out.Elems.Len()
	for i := from; i < to; i++ {
		if vector.Compare(args[0].Elems, i, args[1], row) == 0 {
			out.Elems.Data = append(out.Elems.Data, int64(i-from)+1)
		}
	}
	return finishArray(out, row, first)
}

func joinElements(env *Env) rowFunc {
	join := textResult(func(dst []byte, args arguments, row int) (_ []byte, err error) {
		from, to := args.bounds(0, row)
		elements, lead, showNulls := args[0].Elems, "", len(args) > 2 && !args[2].IsNull(row)
		for i := from; i < to && err == nil; i++ {
			if elements.IsNull(i) && !showNulls {
				continue
			}
			dst, err = env.makeRoom(dst, int64(len(lead))+elements.Width(i, i+1))
			if err != nil {
				break
			}
			dst, lead = append(dst, lead...), args.text(1, row)
			if elements.IsNull(i) {
				dst, err = env.appendText(dst, args.text(2, row))
			} else {
				dst = textio.AppendElement(dst, args[0], i, env.Zone)
			}
		}
		return dst, err
	})
	return func(args arguments, row int, out *vector.Vector) error {
		if args[0].IsNull(row) || args[1].IsNull(row) {
			out.SetNull(row)
			return nil
		}
		return join(args, row, out)
	}
}

// splitText splits into characters at a NULL delimiter, and not at all at an empty one.
func splitText(env *Env, args arguments, row int, out *vector.Vector) error {
	text, first := args.text(0, row), out.Elems.Len()
	if text == "" {
		return nil
	}
	fields, count := slices.Values([]string{text}), 1
	switch {
	case args[1].IsNull(row):
		fields, count = strings.SplitSeq(text, ""), int(characterCount(text))
	case args.text(1, row) != "":
		fields, count = strings.SplitSeq(text, args.text(1, row)), strings.Count(text, args.text(1, row))+1
	}
	if err := env.makeElementRoom(out.Elems, count, len(text)); err != nil {
		return err
	}
	w := watch{env: env}
	for field := range fields {
		element := addRow(out.Elems)
		if len(args) > 2 && !args[2].IsNull(row) && field == args.text(2, row) {
			out.Elems.SetNull(element)
		} else {
			out.Elems.SetString(element, field)
		}
		if err := w.spend(laneBytes + len(field)); err != nil {
			return err
		}
	}
	return finishArray(out, row, first)
}

func thresholdsReached(args arguments, row int) (int64, error) {
	from, to := args.bounds(1, row)
	thresholds := args[1].Elems
	if thresholds != nil && thresholds.Nulls != nil && slices.Contains(thresholds.Nulls[from:to], true) {
		return 0, sqlerr.New(sqlerr.NullValueNotAllowed, "thresholds array must not contain NULLs")
	}
	return int64(sort.Search(to-from, func(i int) bool { return vector.Compare(args[0], row, thresholds, from+i) < 0 })), nil
}

// splitLiteral reads the text of an array as an array of texts.
func splitLiteral(env *Env, args arguments, row int, out *vector.Vector) error {
	literal := args.text(0, row)
	// Growing by steps would leave several times a long array as garbage. Without quotes, each comma parts two elements.
	if len(literal) > workPerLook && !strings.Contains(literal, `"`) {
		commas := strings.Count(literal, ",")
		if err := env.makeElementRoom(out.Elems, commas+1, len(literal)-commas); err != nil {
			return err
		}
	}
	first, w := out.Elems.Len(), watch{env: env}
	err := textio.SplitArray(literal, func(element string, null bool) error {
		if err := env.addElement(out.Elems, element); err != nil {
			return err
		}
		if null {
			out.Elems.SetNull(out.Elems.Len() - 1)
		}
		return w.spend(parseCost + len(element))
	})
	if err != nil {
		return err
	}
	return finishArray(out, row, first)
}
