package console

import (
	"regexp"
	"slices"
	"strings"

	"github.com/minidb/minidb/docs"
)

// recipe is a section of the cookbook, with its subsections.
type recipe struct {
	title, text string
	headings    string // its own and its subsections', in lower case
}

var (
	markdownLink   = regexp.MustCompile(`\[([^]]+)\]\([^)]+\)`)
	paragraphBreak = regexp.MustCompile(`\n\n+(?:- )?|\n- `) // each item of a list becomes a paragraph
)

// recipes returns the cookbook as plain text, where what Markdown fences is indented.
func recipes() []recipe {
	var all []recipe
	for _, section := range strings.Split(docs.Cookbook, "\n## ")[1:] {
		title, body, _ := strings.Cut(section, "\n")
		headings := title
		var blocks []string
		for i, part := range strings.Split(body, "```") {
			isFenced := i%2 == 1
			if isFenced {
				_, code, _ := strings.Cut(strings.TrimRight(part, "\n"), "\n") // without the name of its language
				blocks = append(blocks, "  "+strings.ReplaceAll(code, "\n", "\n  "))
				continue
			}
			for _, paragraph := range paragraphBreak.Split(strings.TrimSpace(part), -1) {
				paragraph, isHeading := strings.CutPrefix(paragraph, "### ")
				if isHeading {
					headings += " " + paragraph
				}
				if paragraph != "" && !strings.HasPrefix(paragraph, "![") {
					blocks = append(blocks, wrapped(markdownLink.ReplaceAllString(paragraph, "$1")))
				}
			}
		}
		all = append(all, recipe{title: title, text: strings.Join(blocks, "\n\n"), headings: strings.ToLower(headings)})
	}
	return all
}

// wrapped fills a paragraph to a narrow terminal, since the pager cuts long lines off.
func wrapped(paragraph string) string {
	const width = 79
	var lines []string
	line := ""
	for _, word := range strings.Fields(paragraph) {
		switch {
		case line == "":
			line = word
		case len(line)+1+len(word) > width:
			lines, line = append(lines, line), word
		default:
			line += " " + word
		}
	}
	return strings.Join(append(lines, line), "\n")
}

// findRecipes returns those whose headings have each wanted word, in the singular or the plural.
func findRecipes(wanted string) []recipe {
	return slices.DeleteFunc(recipes(), func(r recipe) bool {
		words := strings.FieldsFunc(r.headings, isBetweenWords)
		return strings.Trim(wanted, ", ") == "" || slices.ContainsFunc(strings.FieldsFunc(wanted, isBetweenWords), func(word string) bool {
			return !slices.Contains(words, word) && !slices.Contains(words, word+"s") && !slices.Contains(words, strings.TrimSuffix(word, "s"))
		})
	})
}

func isBetweenWords(c rune) bool { return c == ' ' || c == ',' || c == '\n' }
