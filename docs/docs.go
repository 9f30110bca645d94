// Package docs gives the shell the pages of the manual that it shows. It is not supported API.
package docs

import _ "embed"

// Cookbook is the page of recipes, in Markdown.
//
//go:embed cookbook.md
var Cookbook string
