package cli

import (
	"io"
	"os"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/cmd/minidb/internal/trino"
)

// trinoFlags is what the command line says about running queries on Trino.
type trinoFlags struct {
	address  string
	printSQL bool
}

func (t *trinoFlags) declare(flags *flagSet) {
	flags.StringVar(&t.address, "trino", "", "run queries on the Trino cluster at `URL`")
	flags.BoolVar(&t.printSQL, "print-sql", false, "with --trino, print each query's translation and do not run it")
}

// connect sends a console's queries to Trino, if the flags ask for that, until disconnect is called.
func (t *trinoFlags) connect(flags *flagSet, options *console.Options, stdout io.Writer) (disconnect func() error, err error) {
	switch wanted := flags.Changed("trino"); {
	case !wanted && t.printSQL:
		return nil, usageErrorf("--print-sql needs --trino")
	case !wanted:
		return func() error { return nil }, nil
	case flags.NArg() > 0:
		return nil, usageErrorf("with --trino the tables are Trino's, so there is no DATABASE")
	}
	client, err := trino.Connect(t.address, os.Getenv("TRINO_PASSWORD"))
	if err != nil {
		return nil, usageError{err}
	}
	if t.printSQL {
		client.PrintTo = stdout
	}
	options.Remote = client
	return client.Close, nil
}
