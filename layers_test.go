package minidb_test

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/minidb/minidb"

// documentedLayers numbers the packages by their row in the architecture page's table.
func documentedLayers(t *testing.T) map[string]int {
	page, err := os.ReadFile("docs/architecture.md")
	require.NoError(t, err)
	layers, names := map[string]int{module: 0}, regexp.MustCompile("`([\\w/]+)(?:\\{(.+?)\\})?`")
	for layer, row := range regexp.MustCompile("(?m)^\\|.*`.*").FindAllString(string(page), -1) {
		for _, name := range names.FindAllStringSubmatch(row, -1) {
			for ending := range strings.SplitSeq(name[2], ",") {
				layers[path.Join(module, name[1]+ending)] = layer
			}
		}
	}
	return layers
}

func TestImportsRunOneWay(t *testing.T) {
	layers := documentedLayers(t)
	layerOf := func(name string) int {
		for listed := name; ; listed = path.Dir(listed) {
			if layer, ok := layers[listed]; ok {
				require.True(t, listed != module || name == module, "%s is missing from docs/architecture.md", name)
				return layer
			}
		}
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		layer := layerOf(names[0])
		for _, imported := range names[1:] {
			if strings.HasPrefix(imported, module) {
				require.LessOrEqual(t, layer, layerOf(imported), "%s imports %s", names[0], imported)
			}
		}
	}
}
