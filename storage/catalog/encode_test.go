package catalog

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/storage/codec"
)

func TestDefinitionsComeBackWithTheirOptions(t *testing.T) {
	table := &Table{
		ID: 7, Name: "t", Comment: "table",
		Columns: []Column{
			{ID: 1, Name: "a", Type: types.Int8, Serial: true, Identity: AlwaysIdentity, Start: -5, Step: 2, Comment: "column"},
			{ID: 2, Name: "b", Type: types.Text},
		},
		Checks:  []Check{{Name: "c", SQL: "a > 0", Columns: []int{0}, Comment: "check"}},
		Keys:    []Key{{Name: "k", Columns: []int{1}, IndexOnly: true, Comment: "key"}},
		Indexes: []Index{{Name: "i", Columns: []int{1, 0}, Comment: "index"}},
	}
	uses := []Dependency{{Name: "t", Original: "t", Columns: []UsedColumn{{"a", "a", true}}}}
	view := &View{Name: "v", SQL: "TABLE t", Columns: table.Fields(), Uses: uses, Comment: "view", ColumnComments: []string{"", "b"}}
	function := &Function{Name: "f", Params: table.Fields(), Result: types.Bool, SQL: "CREATE", Calls: []string{"g"}, Comment: "function"}

	var w codec.Writer
	table.Write(&w)
	view.Write(&w)
	function.Write(&w)
	r := codec.NewReader(w.Bytes)
	require.Equal(t, table, ReadTable(r, 7))
	require.Equal(t, view, ReadView(r))
	require.Equal(t, function, ReadFunction(r))
	require.NoError(t, r.End())
}
