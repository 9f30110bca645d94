package catalog

import (
	"fmt"

	"github.com/minidb/minidb/internal/value/types"
)

// Function is the definition of a function that is written in SQL.
type Function struct {
	Name    string
	Params  []types.Field
	Result  types.Type
	SQL     string   // the statement that created it
	Calls   []string // the signatures of the functions that SQL calls
	Comment string
}

// Signature tells the function from the others of its name. The log holds it, so it names types by their stored numbers.
func (f *Function) Signature() string {
	signature := []byte(f.Name + "\x00")
	for _, param := range f.Params {
		signature = fmt.Appendf(signature, "%d", param.Type.Kind)
		if param.Type.Array {
			signature = append(signature, "[]"...)
		}
		signature = append(signature, ',')
	}
	return string(signature)
}
