package function

import (
	"cmp"
	"math"
	"net/netip"
	"strconv"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/inet"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Cast returns the conversion from one type to another. Its result has the type asked for, except that
// a numeric cast explicitly to plain numeric keeps the decimals that it prints with.
func Cast(from, to types.Type, context CastContext) (*Scalar, error) {
	if !CanCast(from, to, context) {
		return nil, sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", typeName(from), typeName(to))
	}
	if context == Explicit && from.Kind == types.NumericKind && to.Kind == types.NumericKind && to.Precision == 0 && to.Scale == 0 {
		to.Scale = max(from.Scale, 0)
	}
	c := conversion(from, to, context)
	return &Scalar{
		Name: "cast", Args: []types.Type{from}, Result: to,
		Strict: true, Infallible: c.infallible, Volatility: c.volatility, NewKernel: c.newKernel,
	}, nil
}

// conversion returns a cast's kernel and properties, as an overload without a signature.
func conversion(from, to types.Type, context CastContext) overload {
	fromText := from.IsString()
	var c overload
	switch {
	case needsNoWork(from, to):
		return overload{newKernel: stateless(relabel), infallible: true}
	case from.Array && to.Array:
		c = conversion(from.Elem(), to.Elem(), context)
		c.newKernel = overElements(c.newKernel)
		return c
	case to.HasSeconds() && to.Scale != 0 && !fromText:
		c = conversion(from, to.Base(), context)
		c.newKernel = chained(c.newKernel, to.Base(), stateless(roundSeconds))
		return c
	case from.Is(types.CharKind) && !to.IsString():
		c = conversion(types.Text, to, context)
		c.newKernel = chained(conversion(from, types.Text, context).newKernel, types.Text, c.newKernel)
	case to.IsString():
		c = overload{newKernel: perRowWith(castToText(to, context)), infallible: !to.HasLength() || context == Explicit}
	case fromText:
		c.newKernel = castFromText(to, context)
	case to == types.JSONB:
		c.newKernel = perRowWith(building(normalizeJSON))
	case from.IsJSON():
		c.newKernel = castFromJSON(to)
	case to == types.CIDR:
		return changing(to, netip.Prefix.Masked)
	case to == types.UUID:
		c.newKernel = perRow(stringResult(bytesToUUID))
	case to == types.Bytea:
		return overload{newKernel: perRow(textResult(integerToBytes)), infallible: true}
	case from == types.Bytea:
		c.newKernel = perRow(bytesToInteger)
	case to.IsNumber() || to.Is(types.BoolKind):
		return numberConversion(from, to)
	default:
		c.newKernel = timeConversion(from.Kind, to.Kind)
	}
	// What involves an instant depends on the time zone, and a text may say "today".
	if from.Kind == types.TimestampTZKind || to.Kind == types.TimestampTZKind || fromText && categoryOf(to.Elem()) == types.TimeCategory {
		return c.stable()
	}
	return c
}

func needsNoWork(from, to types.Type) bool {
	switch {
	case from.Base() == to.Base():
		return from == to || to.Precision == 0 && !to.HasLength() && to.Scale >= 0
	case from.Is(types.CharKind):
		return false
	case from.HoldsText():
		return to.TakesAnyText() || from.IsString() && to == types.Char || from == types.JSONB && to == types.JSON
	case from.HoldsBytes():
		return from == types.CIDR && to == types.Inet || from == types.UUID && to == types.Bytea
	}
	return from.IsInteger() && to.IsInteger() && from.Kind < to.Kind ||
		from == types.Float4 && to == types.Float8 || from == types.Bool && to == types.Int4
}

func relabel(args []*vector.Vector, n int, out *vector.Vector) error {
	out.View(args[0], 0, n)
	return nil
}

// overElements applies a cast to the elements of arrays.
func overElements(newElementKernel func(*Env) Kernel) func(*Env) Kernel {
	return func(env *Env) Kernel {
		convert := newElementKernel(env)
		var packed *vector.Vector
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			// The copy leaves out elements that no row refers to, which must raise no error.
			if packed == nil {
				packed = vector.New(args[0].Type)
			}
			packed.Reset()
			if err := packed.AppendRange(args[0], 0, n); err != nil {
				return err
			}
			prepare(args, n, out)
			copy(out.Data, packed.Data)
			return convert([]*vector.Vector{packed.Elems}, packed.Elems.Len(), out.Elems)
		}
	}
}

func castToText(to types.Type, context CastContext) func(*Env) rowFunc {
	return func(env *Env) rowFunc {
		return textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
			start := len(dst)
			dst = appendAsText(dst, args[0], row, env)
			if to.Length == 0 || to.Kind == types.TextKind && len(dst)-start <= int(to.Length) {
				return dst, nil
			}
			text := string(dst[start:])
			if context == Explicit {
				text = text[:textio.PrefixLength(text, int64(to.Length))]
			}
			text, err := textio.FitLength(text, to)
			return append(dst[:start], text...), cmp.Or(err, env.Reserve(int64(start+len(text))))
		})
	}
}

// appendAsText writes a row as a cast to text does, which for three types is not how they print.
func appendAsText(dst []byte, v *vector.Vector, row int, env *Env) []byte {
	switch v.Type.Base() {
	case types.Bool:
		return strconv.AppendBool(dst, v.Data[row] != 0)
	case types.Char:
		return v.AppendKey(dst, row) // without its padding
	case types.Inet:
		return inet.AppendText(dst, inet.Of(v.Text(row)), true)
	}
	return textio.Append(dst, v, row, env.Zone)
}

// parseCost is the work of reading a short text as a value, in bytes scanned.
const parseCost = 64

func castFromText(to types.Type, context CastContext) func(*Env) Kernel {
	if to.Array {
		texts := types.Text.ArrayOf()
		return chained(perRowWith(withEnv(splitLiteral)), texts, conversion(texts, to, context).newKernel)
	}
	if to == types.JSONB {
		return chained(checkingJSON, types.JSON, conversion(types.JSON, to, context).newKernel)
	}
	if to == types.JSON {
		return checkingJSON
	}
	if to.Is(types.DateKind) || to.HasSeconds() && !to.Is(types.IntervalKind) {
		return perRowWith(readingTimes)
	}
	return func(env *Env) Kernel {
		return overDictionary(func(args []*vector.Vector, n int, out *vector.Vector) error {
			out.Reset()
			out.Grow(n)
			w := watch{env: env}
			for row := range n {
				if err := w.spend(parseCost + len(args[0].Text(row))); err != nil {
					return err
				}
				if args[0].IsNull(row) {
					out.AppendNulls(1)
				} else if err := textio.AppendParsed(out, args[0].BorrowString(row), env.Zone); err != nil {
					return err
				}
				// Padding can make a value much longer than its text.
				if len(out.Bytes) > len(args[0].Bytes) {
					if err := env.Reserve(int64(len(out.Bytes))); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
}

// checkingJSON passes texts on as json, without a copy.
func checkingJSON(env *Env) Kernel {
	stop := env.Err
	return overDictionary(func(args []*vector.Vector, n int, out *vector.Vector) error {
		w := watch{env: env}
		for row := range n {
			if args[0].IsNull(row) {
				continue
			}
			text := args[0].BorrowString(row)
			if err := cmp.Or(jsontext.CheckUnless(text, stop), w.spend(len(text))); err != nil {
				return err
			}
		}
		return relabel(args, n, out)
	})
}

// readingTimes takes "now" and "today" from the start of the transaction.
func readingTimes(env *Env) rowFunc {
	zone := datetime.NewZone(env.Zone)
	zone.Now = env.Now
	return func(args arguments, row int, out *vector.Vector) error {
		t, err := zone.Parse(args.text(0, row), out.Type.Kind)
		out.Data[row] = datetime.Round(t, out.Type)
		return err
	}
}

// castFromJSON reads a JSON number or boolean. JSON's null is NULL.
func castFromJSON(to types.Type) func(*Env) Kernel {
	through := types.Numeric
	if to.IsFloat() || to == types.Bool {
		through = to
	}
	scalarText := perRow(func(args arguments, row int, out *vector.Vector) error {
		text := args.json(0, row)
		switch kind := jsontext.KindOf(text); {
		case kind == "null":
			out.SetNull(row)
		case kind == "boolean" && to == types.Bool, kind == "number" && to != types.Bool:
			out.SetString(row, text)
		default:
			return sqlerr.New(sqlerr.InvalidParameterValue, "cannot cast json %s to type %s", kind, typeName(to))
		}
		return nil
	})
	parsed := chained(scalarText, types.Text, castFromText(through, Explicit))
	return chained(parsed, through, conversion(through, to, Explicit).newKernel)
}

// chained feeds one kernel's result, of the type between, to another.
func chained(first func(*Env) Kernel, between types.Type, second func(*Env) Kernel) func(*Env) Kernel {
	return func(env *Env) Kernel {
		start, finish, middle := first(env), second(env), []*vector.Vector{vector.New(between)}
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			if err := start(args, n, middle[0]); err != nil {
				return err
			}
			return finish(middle, n, out)
		}
	}
}

func numberConversion(from, to types.Type) overload {
	exact := func(f rowFunc) overload { return overload{newKernel: perRow(f)} }
	loop := func(f func(in, out *vector.Vector)) overload {
		return overload{infallible: true, newKernel: stateless(func(args []*vector.Vector, n int, out *vector.Vector) error {
			prepare(args, n, out)
			f(args[0], out)
			out.Const = args[0].Const
			return nil
		})}
	}
	switch {
	case to == types.Bool:
		return loop(integersToBools)
	case to.IsInteger() && from.IsInteger():
		return overload{newKernel: integerRange(to.Kind).narrowing()}
	case to.IsInteger() && from.IsFloat():
		return exact(integerRange(to.Kind).fromFloat)
	case to.IsInteger():
		return exact(integerRange(to.Kind).fromNumeric)
	case to.IsFloat() && from.IsInteger():
		return loop(integersToFloats)
	case to.IsFloat() && from.IsFloat():
		return exact(floatResult(func(args arguments, row int) (float64, error) { return toReal(args.float(0, row)) }))
	case to.IsFloat() && from.Precision > 0:
		return loop(numericsToFloats)
	case to.IsFloat():
		return overload{newKernel: stateless(anyNumericsToFloats)}
	case from.IsInteger() && to.Precision == 0:
		return overload{newKernel: stateless(relabel), infallible: true}
	}
	return exact(castToNumeric(from, to))
}

func integersToBools(in, out *vector.Vector) {
	for row := range out.Data {
		out.Data[row] = vector.BoolLane(in.Data[row] != 0)
	}
}

func integersToFloats(in, out *vector.Vector) {
	floats := out.Floats()
	if out.Type == types.Float4 {
		for row, n := range in.Data[:len(floats)] {
			floats[row] = float64(float32(n))
		}
		return
	}
	for row, n := range in.Data[:len(floats)] {
		floats[row] = float64(n)
	}
}

func numericsToFloats(in, out *vector.Vector) {
	const exactBits, exactScale = 53, 22 // within these, one division rounds correctly
	floats := out.Floats()
	if out.Type == types.Float8 && in.IsNarrow() && in.Scale <= exactScale {
		divisor, spread := math.Pow10(int(in.Scale)), int64(0)
		for row, n := range in.Data[:len(floats)] {
			floats[row] = float64(n) / divisor
			spread |= n ^ n>>63
		}
		if spread>>exactBits == 0 {
			return
		}
	}
	for row := range floats {
		switch d := decimal.At(in, row); {
		case in.IsNull(row):
		case out.Type == types.Float4:
			floats[row] = float64(d.Float32())
		default:
			floats[row] = d.Float64()
		}
	}
}

// anyNumericsToFloats is for numerics without a declared scale, which may be too small for a float.
func anyNumericsToFloats(args []*vector.Vector, n int, out *vector.Vector) error {
	in := args[0]
	prepare(args, n, out)
	numericsToFloats(in, out)
	out.Const = in.Const
	for row := range in.Scales[:min(n, len(in.Scales))] {
		if !out.IsNull(row) && out.Floats()[row] == 0 && decimal.At(in, row).Sign() != 0 {
			return errFloatUnderflow
		}
	}
	return nil
}

// The decimal digits that survive a trip through each size of float.
const realDigits, doubleDigits = 6, 15

func castToNumeric(from, to types.Type) rowFunc {
	return numericResult(func(args arguments, row int) (d decimal.Decimal, err error) {
		switch from.Kind {
		case types.Float4Kind:
			d, err = decimal.FromFloat(args.float(0, row), realDigits)
		case types.Float8Kind:
			d, err = decimal.FromFloat(args.float(0, row), doubleDigits)
		default:
			d = args.decimal(0, row)
		}
		if err != nil || to.Precision == 0 {
			return d, err
		}
		return d.Constrain(to.Precision, to.Scale)
	})
}

func roundSeconds(args []*vector.Vector, n int, out *vector.Vector) error {
	prepare(args, n, out)
	copy(out.High, args[0].High)
	for row, lane := range args[0].Data[:n] {
		out.Data[row] = datetime.Round(lane, out.Type)
	}
	return nil
}

func timeConversion(from, to types.Kind) func(*Env) Kernel {
	if to == types.IntervalKind {
		return perRow(intResult(func(args arguments, row int) (int64, error) { return args.int(0, row), nil }))
	}
	return perRowWith(func(env *Env) rowFunc {
		zone := datetime.NewZone(env.Zone)
		return func(args arguments, row int, out *vector.Vector) (err error) {
			t := args.int(0, row)
			switch from {
			case types.DateKind:
				t, err = datetime.Join(t, 0)
			case types.TimestampTZKind:
				t = zone.ToLocal(t)
			}
			switch infinite := datetime.IsInfinite(t) && from != types.IntervalKind; {
			case err != nil:
			case infinite && to == types.TimeKind:
				out.SetNull(row)
			case infinite:
				out.Data[row] = t
			case to == types.DateKind:
				out.Data[row] = datetime.FloorDiv(t, datetime.Day)
			case to == types.TimeKind:
				out.Data[row] = datetime.FloorMod(t, datetime.Day)
			case to == types.TimestampTZKind:
				out.Data[row], err = datetime.CheckTimestamp(zone.ToUTC(t))
			default:
				out.Data[row], err = datetime.CheckTimestamp(t)
			}
			return err
		}
	})
}
