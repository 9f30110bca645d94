// Minidb finds patterns in ordered rows with SQL. Run minidb --help for its usage.
package main

import (
	"os"

	"github.com/minidb/minidb/cmd/minidb/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
