package aggregate

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheManualListsEveryAggregate(t *testing.T) {
	var table strings.Builder
	table.WriteString("| aggregate | result | gives |\n|---|---|---|\n")
	for _, entry := range List() {
		fmt.Fprintf(&table, "| `%s(%s)` | %s | %s |\n", entry.Name, entry.Args, entry.Result, entry.Doc)
	}
	page, err := os.ReadFile("../../../docs/windows.md")
	require.NoError(t, err)
	require.True(t, strings.Contains(string(page), table.String()+"\n"), "docs/windows.md should have this table:\n%s", &table)
}
