package sqlerr

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// panicSite names the innermost calls of the panic being recovered, for a bug report.
func panicSite() string {
	const shownCalls = 4
	var counters [32]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(3, counters[:])])
	var calls []string
	for more := true; more && len(calls) < shownCalls; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") {
			calls = append(calls, fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line))
		}
	}
	return "Raised in " + strings.Join(calls, ", called by ") + "."
}
