package function

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// samples holds ordinary values of each type, and after "||" extreme ones. Counts stay small enough to repeat a text by.
var samples = map[types.Type]string{
	types.Bool:    "t|f||t",
	types.Int2:    "0|1|-1|7|-300||32767|-32768",
	types.Int4:    "0|1|2|3|-1|-7|12|2024||-2147483648|-46341",
	types.Int8:    "0|1|2|-1|10|-3037000500|86400||9223372036854775807|-9223372036854775808",
	types.Float4:  "0|1.5|-2.25|100||3e38|1e-38|NaN|Infinity",
	types.Float8:  "0|0.5|-2.5|3|59.75||1e308|-1e-308|NaN|-Infinity",
	types.Numeric: "0|1|-2.5|0.125|99.995|1234.56||9223372036854775807|-92233720368547758.08|0.000000001",
	types.Text: `a|abc|a,b,c|(b)|%b_|g|hour|day|epoch|second|month|UTC|Asia/Tokyo|YYYY-MM-DD|2024-03-10|12|990.9|%s|1 day|10:30|{1}|t||` +
		`é日本|\|[|9.9EEEE|FMRN|%3$*9$L`,
	types.Date:        "2024-03-10|1969-12-31|2000-02-29||infinity|-infinity|4714-11-24 BC|5874897-12-31",
	types.Time:        "00:00|12:34:56.789||24:00",
	types.Timestamp:   "2024-03-10 02:30|1969-12-31 23:59:59.5|2024-01-31||infinity|-infinity|4714-11-24 BC|294246-12-31",
	types.TimestampTZ: "2024-11-03 01:30|1969-12-31 23:59:59.5|2024-03-09 02:30||infinity|-infinity|294246-12-31",
	types.Interval:    "0|1 day|15 minutes|-1 mon|1 day -0.5 s||178000000 years|-2147483648 days|2562047788 hours",
	types.JSON:        `{"a": [1, {"abc": null}], "g": "x"}|[1, "a"]|12|true||null|"a"|{}`,
	types.JSONB:       `{"a": [1, {"abc": null}], "g": "x"}|[1, "a"]|12|true||null|"a"|{}`,
	types.Char:        "a|abc  |12 || ",
	types.Bytea:       `a|abc|%b_|\x00ff||\x|\xffffffffffffffffffffffffffffffff`,
	types.UUID:        "017f22e2-79b0-7cc3-98c4-dc0c0c07398f|c232ab00-9414-11ec-b3c8-9f6bdeced846||ffffffffffffffffffffffffffffffff",
	types.Inet:        "10.1.2.3|10.1.2.3/8|2001:db8::1||255.255.255.255|::/0",
	types.CIDR:        "10/8|10.1.2.3|2001:db8::/32||0/0",

	types.Int4.ArrayOf():    "{}|{1}|{3,NULL,1}||{2147483647}",
	types.Text.ArrayOf():    "{}|{a}|{a,1,abc}||{NULL}",
	types.Numeric.ArrayOf(): "{}|{1}|{0.125,NULL,1}||{1e20}",
}

// harness runs kernels over random batches.
type harness struct {
	t      *testing.T
	random *rand.Rand
	env    *Env
}

func newHarness(t *testing.T) *harness {
	return &harness{t: t, random: rand.New(rand.NewPCG(1, 2))}
}

const batchRows = 24

// column returns a vector of one of the shapes that kernels meet: constant, coded, or with anything under its NULLs.
func (h *harness) column(t types.Type, extreme bool) *vector.Vector {
	ordinary, extremes, _ := strings.Cut(samples[t.Base()], "||")
	texts := strings.Split(ordinary, "|")
	if extreme {
		texts = append(texts, strings.Split(extremes, "|")...)
	}
	h.random.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	texts = texts[:min(len(texts), 1+h.random.IntN(4))]
	v := vector.New(t)
	for range batchRows {
		require.NoError(h.t, textio.AppendParsed(v, texts[h.random.IntN(len(texts))], h.env.Zone))
	}
	if v.Const = len(texts) == 1; v.Const {
		return v
	}
	if t.HoldsBytes() && h.random.IntN(2) == 0 {
		encode(v)
	}
	for range h.random.IntN(2) * 4 {
		row := h.random.IntN(batchRows)
		if v.EnsureNulls()[row] = true; !t.Array && !t.HoldsBytes() {
			v.Data[row] = []int64{0, math.MinInt64, math.MaxInt64, v.Data[row]}[h.random.IntN(4)]
		}
	}
	return v
}

// check compares what one kernel makes of whole batches with what new ones make of single rows.
func (h *harness) check(call *Scalar) {
	for _, zone := range []string{"UTC", "America/New_York"} {
		location, err := datetime.LoadZone(zone)
		require.NoError(h.t, err)
		h.env = &Env{Zone: location, Now: time.Unix(1.7e9, 0)}
		kernel, out := call.NewKernel(h.env), vector.New(call.Result)
		for round := range 8 {
			args := make([]*vector.Vector, len(call.Args))
			for i, t := range call.Args {
				args[i] = h.column(t, round%2 == 1)
			}
			h.checkBatch(call, args, kernel(args, batchRows, out), out)
			require.NoError(h.t, kernel(emptied(args), 0, out))
			require.Zero(h.t, out.Len())
		}
	}
}

func emptied(args []*vector.Vector) (views []*vector.Vector) {
	for _, arg := range args {
		views = append(views, arg.Slice(0, 0))
	}
	return views
}

func (h *harness) checkBatch(call *Scalar, args []*vector.Vector, batchErr error, out *vector.Vector) {
	someRowFails := false
	for row := range batchRows {
		values := make([]vector.Value, len(args))
		for i, arg := range args {
			values[i] = arg.Value(row)
		}
		want, err := callUnhinted(call, h.env, values)
		where := lazily(func() string { return fmt.Sprintf("%s%v of %+v", call.Name, call.Args, values) })
		if someRowFails = someRowFails || err != nil; err != nil {
			require.False(h.t, call.Infallible, "%s: %v", where, err)
			require.NotEqual(h.t, sqlerr.InternalError, sqlerr.From(err).Code, "%s: %v", where, err)
		}
		if call.Strict && slices.ContainsFunc(values, func(x vector.Value) bool { return x.Null }) {
			require.True(h.t, err == nil && want.Null, "%s", where)
		}
		if batchErr == nil && call.Volatility != Volatile {
			require.NoError(h.t, err, "%s", where)
			require.Equal(h.t, textio.Format(want, nil), textio.Format(out.Value(row), nil), "%s", where)
		}
	}
	if batchErr != nil {
		require.True(h.t, someRowFails, "%s%v: %v", call.Name, call.Args, batchErr)
	}
}

type lazily func() string

func (f lazily) String() string { return f() }

// callUnhinted computes one row without the promise of constants, which keeps most kernels off their fast loops.
func callUnhinted(call *Scalar, env *Env, values []vector.Value) (_ vector.Value, err error) {
	defer sqlerr.Recover(&err)
	args := make([]*vector.Vector, len(values))
	for i, x := range values {
		if args[i], err = x.Vector(); err != nil {
			return vector.Value{}, err
		}
		if args[i].Const = false; x.Type.Is(types.NumericKind) {
			args[i].EnsureHigh()
		}
	}
	out := vector.New(call.Result)
	if err := call.NewKernel(env)(args, 1, out); err != nil {
		return vector.Value{}, err
	}
	return out.Value(0), nil
}

func TestBatchesAgreeWithSingleRows(t *testing.T) {
	h := newHarness(t)
	for _, name := range slices.Sorted(maps.Keys(builtins())) {
		for _, o := range builtins()[name].overloads {
			for _, element := range []types.Type{types.Int4, types.Text, types.Numeric} {
				params := o.paramsFor(len(o.params) + 1)
				args, given := make([]Arg, len(params)), slices.Clone(params)
				for i, param := range params {
					if !param.Kind.Valid() {
						given[i].Kind = element.Kind
					}
					args[i].Type = given[i]
				}
				call, err := o.bind(name, args, given)
				require.NoError(t, err)
				if h.check(call); slices.Equal(given, params) {
					break
				}
			}
		}
	}
}

func TestCastsOfBatchesAgreeWithSingleRows(t *testing.T) {
	h := newHarness(t)
	sources := slices.SortedFunc(maps.Keys(samples), func(a, b types.Type) int { return strings.Compare(a.String(), b.String()) })
	targets := append(slices.Clone(sources),
		types.Type{Kind: types.NumericKind, Precision: 5, Scale: 1}, types.Type{Kind: types.TextKind, Length: 2},
		types.Type{Kind: types.TextKind, Length: 1, Array: true}, withDecimals(types.Timestamp, 0), withDecimals(types.Interval, 0))
	for _, from := range sources {
		for _, to := range targets {
			for _, context := range []CastContext{Assignment, Explicit} {
				if cast, err := Cast(from, to, context); err == nil {
					h.check(cast)
				}
			}
		}
	}
}

func TestReciprocalDividesExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		divisor := max(random.Int64()>>random.IntN(63), 2)
		multiple := random.Int64() / divisor * divisor
		for _, n := range []int64{0, math.MinInt64, math.MaxInt64, multiple, multiple - 1, 1 - multiple, -multiple} {
			require.Equal(t, n/divisor, newReciprocal(divisor).divide(n))
		}
	}
}
