package tests

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module      = "github.com/minidb/minidb"
	rootPackage = "."
)

// layers lists the top-level folders. A folder imports only itself and the folders of later rows.
var layers = [][]string{
	{"cmd", "examples", "tests"},
	{"server"},
	{rootPackage},
	{"session"},
	{"executor"},
	{"analyze", "window", "storage", "format"},
	{"plan"},
	{"parser", "rpr"},
	{"shmem"},
	{"internal", "docs"},
}

var ground = []string{"shmem", "internal"}

// listPackages runs go list on the module, and returns the words of each line.
func listPackages(t *testing.T, args ...string) (lines [][]string) {
	command := exec.Command("go", append([]string{"list"}, args...)...)
	command.Dir = ".."
	listing, err := command.Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

func folderOf(importPath string) string {
	if importPath == module {
		return rootPackage
	}
	folder, _, _ := strings.Cut(strings.TrimPrefix(importPath, module+"/"), "/")
	return folder
}

func layerOf(t *testing.T, folder string) int {
	layer := slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, folder) })
	require.GreaterOrEqual(t, layer, 0, "the folder %s is in no layer", folder)
	return layer
}

func TestFoldersImportOneWay(t *testing.T) {
	for _, names := range listPackages(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		from := folderOf(names[0])
		for _, imported := range names[1:] {
			to := folderOf(imported)
			if !strings.HasPrefix(imported, module) || to == from {
				continue
			}
			assert.Less(t, layerOf(t, from), layerOf(t, to), "%s imports %s", names[0], imported)
			if from == "storage" {
				assert.Contains(t, ground, to, "%s imports %s", names[0], imported)
			}
		}
	}
}

func TestNoFolderHoldsOverAQuarterOfTheCode(t *testing.T) {
	lines := map[string]int{}
	total := 0
	for _, names := range listPackages(t, "-f", `{{.ImportPath}} {{join .GoFiles " "}}`, "./...") {
		directory := ".." + strings.TrimPrefix(names[0], module)
		for _, file := range names[1:] {
			text, err := os.ReadFile(directory + "/" + file)
			require.NoError(t, err)
			if bytes.Contains(text, []byte("// Code generated")) {
				continue
			}
			count := bytes.Count(text, []byte("\n"))
			lines[folderOf(names[0])] += count
			total += count
		}
	}
	require.NotZero(t, total)
	for folder, count := range lines {
		assert.LessOrEqual(t, count, total/4, "lines in %s", folder)
	}
}

func TestLibraryLinksOnlyTheEngine(t *testing.T) {
	linked := slices.Concat(listPackages(t, "-deps", ".")...)
	require.Contains(t, linked, module+"/executor")
	unwanted := []string{
		"minidb/cmd", "minidb/server", "readline", "pgproto3", "trino-go-client", "os/signal", "testify", "crashfs",
	}
	for _, name := range linked {
		for _, part := range unwanted {
			assert.NotContains(t, name, part)
		}
	}
}
