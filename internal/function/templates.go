package function

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (r registry) defineTemplates() {
	s := types.Text
	for _, t := range []types.Type{types.Timestamp, types.TimestampTZ, types.Interval} {
		r.define("to_char", "a time, an interval or a number written by a template", takes(t, s).gives(s, formatTimes(t)).dependingOn(t))
	}
	for _, t := range []types.Type{types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric} {
		r.define("to_char", "", takes(t, s).gives(s, formatNumbers))
	}
	r.define("to_timestamp", "", takes(s, s).gives(types.TimestampTZ, scanTimes).stable())
	r.define("to_date", "a date read by a template", takes(s, s).gives(types.Date, scanTimes))
	r.define("to_number", "a number read by a template", takes(s, s).gives(types.Numeric, scanNumbers))
}

// maxTemplateLength keeps a compiled template, which is many times as large, small beside any memory limit.
const maxTemplateLength = 10_000

func cachedTemplates[T any](compile func(text string) (T, error)) *lastUsed[T] {
	return &lastUsed[T]{build: func(text string) (none T, _ error) {
		if len(text) > maxTemplateLength {
			return none, sqlerr.New(sqlerr.ProgramLimitExceeded, "a template may have at most %d bytes", maxTemplateLength)
		}
		return compile(text)
	}}
}

func timeTemplates() *lastUsed[datetime.Template] {
	return cachedTemplates(func(text string) (datetime.Template, error) { return datetime.CompileTemplate(text), nil })
}

func formatTimes(t types.Type) func(*Env) Kernel {
	return perRowWith(func(env *Env) rowFunc {
		templates, zone := timeTemplates(), zoneOf(t, env)
		write := textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
			template, err := templates.get(args.text(1, row))
			if err != nil {
				return nil, err
			}
			switch t {
			case types.Interval:
				return template.AppendInterval(dst, args.interval(0, row))
			case types.Timestamp:
				return template.AppendTimestamp(dst, args.int(0, row), nil), nil
			default:
				return template.AppendTimestamp(dst, args.int(0, row), zone), nil
			}
		})
		return func(args arguments, row int, out *vector.Vector) error {
			if args.text(1, row) == "" || t != types.Interval && datetime.IsInfinite(args.int(0, row)) {
				out.SetNull(row)
				return nil
			}
			return write(args, row, out)
		}
	})
}

var scanTimes = perRowWith(func(env *Env) rowFunc {
	templates, zone := timeTemplates(), datetime.NewZone(env.Zone)
	return func(args arguments, row int, out *vector.Vector) error {
		template, err := templates.get(args.text(1, row))
		if err != nil {
			return err
		}
		out.Data[row], err = template.Scan(args.text(0, row), out.Type.Kind, zone)
		return err
	}
})

var formatNumbers = perRowWith(func(*Env) rowFunc {
	templates := cachedTemplates(decimal.CompileTemplate)
	return textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
		template, err := templates.get(args.text(1, row))
		switch t := args[0].Type; {
		case err != nil:
			return nil, err
		case t == types.Float4:
			return template.AppendFloat(dst, args.float(0, row), realDigits), nil
		case t == types.Float8:
			return template.AppendFloat(dst, args.float(0, row), doubleDigits), nil
		}
		return template.Append(dst, args.decimal(0, row))
	})
})

var scanNumbers = perRowWith(func(*Env) rowFunc {
	templates := cachedTemplates(decimal.CompileTemplate)
	scan := numericResult(func(args arguments, row int) (decimal.Decimal, error) {
		template, err := templates.get(args.text(1, row))
		if err != nil {
			return decimal.Decimal{}, err
		}
		return template.Scan(args.text(0, row))
	})
	return func(args arguments, row int, out *vector.Vector) error {
		if args.text(1, row) == "" {
			out.SetNull(row)
			return nil
		}
		return scan(args, row, out)
	}
})
