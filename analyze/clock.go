package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
)

// A time.Time from Go is an instant, but where it meets a date it means the day of its own calendar:
// midnight on 1 March in Tokyo is 1 March, whatever the session's zone.

// onOwnClock turns such a constant, or an array of them, into timestamps as its own clock shows them.
func onOwnClock(e plan.Expr) plan.Expr {
	if constant, ok := e.(*plan.Const); ok {
		if value, changed := constant.Value.OnOwnClock(); changed {
			return &plan.Const{Value: value}
		}
	}
	return e
}

// meetDates applies onOwnClock to values that must come to one type, if a date is among them and no other instant.
func meetDates(exprs []plan.Expr) {
	isDate := func(e plan.Expr) bool { return e.Type().Kind == types.DateKind }
	isOtherInstant := func(e plan.Expr) bool { return onOwnClock(e).Type().Kind == types.TimestampTZKind }
	if slices.ContainsFunc(exprs, isDate) && !slices.ContainsFunc(exprs, isOtherInstant) {
		for i, e := range exprs {
			exprs[i] = onOwnClock(e)
		}
	}
}
