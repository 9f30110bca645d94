package console

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
)

// invocation is a backslash command as it was typed.
type invocation struct {
	ctx  context.Context
	name string
	rest string   // the text after the name
	args []string // rest, cut into words
}

// arg returns an argument, or nothing if it was left out.
func (in invocation) arg(i int) string {
	if i < len(in.args) {
		return in.args[i]
	}
	return ""
}

type command struct {
	names   []string
	usage   string
	summary string
	// The least and most arguments. A command with no most takes its text as it is.
	least, most int
	run         func(*Console, invocation) error
}

const anyText = -1

// commands returns the commands in the order in which \? lists them.
func commands() []command {
	return []command{
		{[]string{"?"}, "", "list these commands", 0, 1, (*Console).listCommands},
		{[]string{"h", "help"}, "[TOPIC]", `show the syntax of SQL, or a recipe; try \h pattern`, 0, anyText, (*Console).help},
		{[]string{"d", "d+"}, "[PATTERN]", "list tables and views, or describe some, or files", 0, 1, (*Console).describe},
		{[]string{"dt", "dt+"}, "[PATTERN]", "list tables", 0, 1, (*Console).listTables},
		{[]string{"dv", "dv+"}, "[PATTERN]", "list views", 0, 1, (*Console).listViews},
		{[]string{"df", "df+"}, "[PATTERN]", "list functions; * and ? are wildcards", 0, 1, (*Console).listFunctions},
		{[]string{"plot"}, "X Y [LABEL] [FILE]", `draw the current statement or the last result; see \h plot`, 1, 6, (*Console).plot},
		{[]string{"format"}, "[NAME]", "show or set the format: " + strings.Join(render.Formats, ", "), 0, 1, (*Console).setFormat},
		{[]string{"x"}, "[on|off|auto]", "print each field on a line of its own", 0, 1, (*Console).setExpanded},
		{[]string{"t"}, "[on|off]", "print rows only, with no header or count", 0, 1, (*Console).setTuplesOnly},
		{[]string{"pset"}, "OPTION [VALUE]", "set null, format, expanded or tuples_only", 1, 2, (*Console).setOption},
		{[]string{"timing"}, "[on|off]", "print the time that each statement takes", 0, 1, (*Console).setTiming},
		{[]string{"o", "out"}, "[FILE]", "send results to a file, or back to standard output", 0, 1, (*Console).redirect},
		{[]string{"echo"}, "TEXT", "print a line", 0, anyText, (*Console).echo},
		{[]string{"set"}, "[NAME [VALUE]]", `list variables, or set one for :NAME, :'NAME' and :"NAME"`, 0, math.MaxInt, (*Console).setVariable},
		{[]string{"unset"}, "NAME", "remove a variable", 1, 1, (*Console).unsetVariable},
		{[]string{"!"}, "[COMMAND]", "run a command of the system's shell, or start that shell", 0, anyText, (*Console).runProgram},
		{[]string{"i", "include"}, "FILE", "run a script", 1, 1, (*Console).include},
		{[]string{"ir"}, "FILE", "run a script, looking for it beside the current one", 1, 1, (*Console).includeRelative},
		{[]string{"copy"}, "...", "the same as COPY", 0, anyText, (*Console).copyCommand},
		{[]string{"e", "edit"}, "[FILE]", "edit the current or last statement, or a file, then run it", 0, 1, (*Console).edit},
		{[]string{"g"}, "", "run the current or last statement", 0, 0, (*Console).send},
		{[]string{"gx"}, "", `the same, printed as with \x`, 0, 0, (*Console).sendExpanded},
		{[]string{"watch"}, "[SECONDS] [count=N]", "run it again and again, every 2 seconds by default", 0, 2, (*Console).watch},
		{[]string{"p"}, "", "print the current or last statement", 0, 0, (*Console).printStatement},
		{[]string{"r"}, "", "drop the current statement", 0, 0, (*Console).resetStatement},
		{[]string{"q", "quit"}, "", "quit", 0, 0, func(*Console, invocation) error { return ErrQuit }},
	}
}

// CommandNames returns the name of every command, with its backslash.
func CommandNames() []string {
	var names []string
	for _, command := range commands() {
		for _, name := range command.names {
			names = append(names, `\`+name)
		}
	}
	return names
}

// command runs a line that begins with a backslash.
func (c *Console) command(ctx context.Context, line string) error {
	in := invocation{ctx: ctx, name: line[1:]}
	end := strings.IndexAny(in.name, " \t")
	if strings.HasPrefix(in.name, "!") {
		end = 1 // no space need follow
	}
	if end >= 0 {
		in.name, in.rest = in.name[:end], strings.TrimSpace(in.name[end:])
	}
	in.name = strings.TrimRight(in.name, ";")
	all := commands()
	found := slices.IndexFunc(all, func(candidate command) bool { return slices.Contains(candidate.names, in.name) })
	if found < 0 {
		return sqlerr.New(sqlerr.SyntaxError, `invalid command \%s`, in.name).WithHint(`\? lists the commands.`)
	}
	command := all[found]
	if command.most != anyText {
		var closed bool
		value := c.variables.asArgument
		if in.name == "set" {
			value = c.variables.written
		}
		in.args, closed = splitArguments(strings.TrimRight(in.rest, "; "), value)
		if !closed || len(in.args) < command.least || len(in.args) > command.most {
			return sqlerr.New(sqlerr.SyntaxError, `invalid arguments for \%s`, in.name).
				WithHint("The usage is %s", strings.TrimSpace(`\`+in.name+" "+command.usage))
		}
	}
	return command.run(c, in)
}

func (c *Console) listCommands(invocation) error {
	var text strings.Builder
	for _, command := range commands() {
		fmt.Fprintf(&text, "  %-29s %s\n", `\`+command.names[0]+" "+command.usage, command.summary)
	}
	return c.pageText(text.String())
}

func (c *Console) pageText(text string) error {
	return c.page(func(out io.Writer, _ render.Options) error {
		_, err := io.WriteString(out, text)
		return err
	})
}

func (c *Console) echo(in invocation) error {
	if args, closed := splitArguments(in.rest, c.variables.written); closed {
		return c.say("%s", strings.Join(args, " "))
	}
	return c.say("%s", in.rest)
}
