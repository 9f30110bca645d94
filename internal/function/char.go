package function

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/value/types"
)

// definePadded lets the functions that see a char(n)'s padding in PostgreSQL take one as it is.
// Every other function of text gets it through the cast to text, which drops the padding.
func (r registry) definePadded() {
	for name := range strings.FieldsSeq("octet_length ~~ !~~ ~~* !~~* ~ !~ ~* !~*") {
		for _, o := range r[name].overloads {
			if o.params[0] == types.Text {
				o.params = slices.Concat([]types.Type{types.Char}, o.params[1:])
				r.define(name, "", o)
			}
		}
	}
}
