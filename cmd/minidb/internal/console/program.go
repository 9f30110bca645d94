package console

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"strconv"

	"github.com/minidb/minidb/internal/sqlerr"
)

// runProgram runs a command of the system's shell, or with none starts that shell.
// As in psql its failure is no error, but is told by the variable SHELL_EXIT_CODE.
func (c *Console) runProgram(in invocation) error {
	program := SystemCommand(cmp.Or(in.rest, interactiveShell))
	program.Stdout, program.Stderr = c.options.Stdout.Writer, c.options.Stderr.Writer
	var err error
	if c.options.Screen != nil {
		err = c.options.Screen.Run(program) // Ctrl-C is the program's to take
	} else {
		err = runUntil(in.ctx, program)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return sqlerr.New(sqlerr.SystemError, "could not run the system's shell: %w", err)
	}
	return c.variables.Set("SHELL_EXIT_CODE", strconv.Itoa(program.ProcessState.ExitCode()))
}

// runUntil runs a program, and kills it if the script is interrupted.
func runUntil(ctx context.Context, program *exec.Cmd) error {
	if err := program.Start(); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = program.Process.Kill() }) // which fails only if it has ended
	defer stop()
	return program.Wait()
}
