package function_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/function/aggregate"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/functions.md from the registries")

const docsPath = "../../docs/functions.md"

// listing is a table that follows a comment with its topic.
var listing = regexp.MustCompile(`(?m)^<!-- registry: (.+) -->\n\n(\|.*\n)*\n?`)

func TestDocsListEveryFunction(t *testing.T) {
	byTopic := map[string][]function.Entry{"Aggregates": aggregate.List()}
	for _, entry := range function.List() {
		require.NotEmpty(t, entry.Doc, entry.Name)
		if entry.Operator {
			entry.Topic, entry.Args, entry.Result = "Operators", "", ""
		}
		byTopic[entry.Topic] = append(byTopic[entry.Topic], entry)
	}
	page, err := os.ReadFile(docsPath)
	require.NoError(t, err)
	want := listing.ReplaceAllStringFunc(string(page), func(old string) string {
		topic := listing.FindStringSubmatch(old)[1]
		defer delete(byTopic, topic)
		return fmt.Sprintf("<!-- registry: %s -->\n\n%s\n", topic, table(byTopic[topic]))
	})
	require.Empty(t, byTopic, "topics without a table")
	if *update {
		require.NoError(t, os.WriteFile(docsPath, []byte(want), 0o644))
		return
	}
	require.Equal(t, want, string(page), "run go test ./internal/function -run Docs -update")
}

// table has a row for each name, or for several that are synonyms.
func table(entries []function.Entry) string {
	var descriptions []string
	names := map[string][]string{}
	for len(entries) > 0 {
		first, count := entries[0], 1
		for count < len(entries) && entries[count].Name == first.Name {
			count++
		}
		description := first.Doc
		if !first.Operator {
			description = signatures(entries[:count]) + " | " + description
		}
		if names[description] == nil {
			descriptions = append(descriptions, description)
		}
		names[description], entries = append(names[description], strings.ReplaceAll(first.Name, "|", `\|`)), entries[count:]
	}
	text := "| name | arguments → result | gives |\n|---|---|---|\n"
	if !strings.Contains(descriptions[0], " | ") {
		text = "| operator | gives |\n|---|---|\n"
	}
	for _, description := range descriptions {
		text += fmt.Sprintf("| `%s` | %s |\n", strings.Join(names[description], "`, `"), description)
	}
	return text
}

var shortNames = strings.NewReplacer(
	"timestamp with time zone", "timestamptz", " without time zone", "", "double precision", "float8", "integer", "int")

// signatures shows an overload that only adds a parameter to another as an optional part of it.
func signatures(overloads []function.Entry) string {
	var shown []string
	for i, entry := range overloads {
		args := entry.Args
		if i > 0 && overloads[i-1].Result == entry.Result {
			if added, extends := strings.CutPrefix(args, overloads[i-1].Args); extends && (overloads[i-1].Args == "" || added[0] == ',') {
				last := len(shown) - 1
				before, after, _ := strings.Cut(shown[last], ") →")
				shown[last] = before + "[" + added + "]) →" + after
				continue
			}
		}
		shown = append(shown, "("+args+") → "+entry.Result)
	}
	return shortNames.Replace(strings.Join(slices.Compact(shown), "<br>"))
}
