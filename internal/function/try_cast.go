package function

import (
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// TryCastName is the name of the calls that TryCast returns.
const TryCastName = "try_cast"

// TryCast returns the explicit cast that gives NULL for a value which cannot be converted.
func TryCast(from, to types.Type) (*Scalar, error) {
	cast, err := Cast(from, to, Explicit)
	if err != nil || cast.Infallible {
		return cast, err
	}
	try := *cast
	try.Name, try.Infallible = TryCastName, true
	try.NewKernel = func(env *Env) Kernel {
		t := &tryingKernel{cast: cast.NewKernel(env), in: []*vector.Vector{vector.New(from)}, converted: vector.New(cast.Result)}
		return t.run
	}
	return &try, nil
}

// tryingKernel casts as many rows at a time as it can. A failure halves that number until the bad row is alone,
// and each success doubles it again, so a clean batch costs one call.
type tryingKernel struct {
	cast      Kernel
	in        []*vector.Vector
	converted *vector.Vector
}

func (t *tryingKernel) run(args []*vector.Vector, n int, out *vector.Vector) error {
	if err := t.cast(args, n, out); !isBadValue(err) {
		return err
	}
	out.Reset()
	for stride := 1; out.Len() < n; {
		rows := min(stride, n-out.Len())
		t.in[0].View(args[0], out.Len(), out.Len()+rows)
		err := t.cast(t.in, rows, t.converted)
		if err == nil {
			err = out.Append(t.converted)
		}
		switch {
		case err == nil:
			stride = 2 * rows
		case !isBadValue(err):
			return err
		case rows > 1:
			stride = rows / 2
		default:
			out.AppendNulls(1)
		}
	}
	return nil
}

// isBadValue tells an error in a value, or a value that minidb's type cannot hold, from one of the statement, such as cancellation.
func isBadValue(err error) bool {
	const dataExceptions = "22"
	if err == nil {
		return false
	}
	code := sqlerr.From(err).Code
	return strings.HasPrefix(string(code), dataExceptions) || code == sqlerr.FeatureNotSupported
}
