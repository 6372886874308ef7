// Command tandem translates, runs and inspects GLSL compute shaders, and builds,
// serves and tests Go programs that use them in a browser.
//
// It holds flags, files and wiring only. Each command has a file of its own.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/shaders/diag"
)

// Exit statuses. The last two are how shells report a SIGINT and a SIGPIPE.
const (
	statusFailed      = 1
	statusWrongCall   = 2
	statusInterrupted = 130
	statusClosedPipe  = 141
)

// A usageError is a wrong call that flag parsing alone could not see.
type usageError struct{ error }

// usagef reports a wrong call, which ends the process with status 2.
func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// An exitStatus ends the process with that status and no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// The first signal asks for an orderly end; a second one kills.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(append([]string{}, args...))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletion(root)
	addHelp(root)

	// Cobra does not type its errors, but all of them precede RunE.
	started := false
	noteStart(root, &started)

	cmd, err := root.ExecuteContextC(ctx)
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "tandem: interrupted")
		return statusInterrupted
	case !started || errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "tandem: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return statusWrongCall
	}
	printError(stderr, err)
	return statusFailed
}

// printError leaves a compiler's messages bare, so that editors find their positions.
func printError(w io.Writer, err error) {
	if list, ok := errors.AsType[diag.List](err); ok && list.Error() == err.Error() {
		fmt.Fprintln(w, list)
		return
	}
	fmt.Fprintln(w, "tandem:", worded(err))
}

func noteStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		noteStart(child, started)
	}
}

// newRoot makes the commands, with fresh flags. Each has a RunE, a Short text and an Example.
func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "tandem",
		Short: "Run one GLSL compute shader on OpenGL, WebGPU, the browser or the CPU",
		Example: `  tandem demo
  tandem devices
  tandem run saxpy.comp --n 1000 --in x=x.npy --in y=y.npy --set a=2 --out y=-
  tandem serve .`,
		Version:       versionLine(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.Flags().Bool("version", false, "print the version") // Cobra's own would take -v, which elsewhere means verbose.
	root.AddCommand(
		newBenchCommand(), buildCommand(), compileCommand(), dashCommand(), demoCommand(), devicesCommand(), doctorCommand(), genCommand(),
		playCommand(), runCommand(), serveCommand(), translateCommand(), versionCommand(), wasmExecCommand(),
	)
	return root
}

// addHelp makes cobra's help command treat an unknown topic as a wrong call.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Short, help.Long, help.Example = "Describe a command", "", "  tandem help run"
		help.Args = func(_ *cobra.Command, topic []string) error {
			_, _, err := root.Find(topic)
			return err
		}
	}
}

// arguments accepts from least to most positional arguments. An error says what the command takes.
func arguments(least, most int, takes string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 && least > 0:
			return fmt.Errorf("%s needs %s", cmd.Name(), takes)
		case len(args) < least || len(args) > most:
			return fmt.Errorf("%s takes %s, and got %q", cmd.Name(), takes, args)
		}
		return nil
	}
}

var (
	noArguments = arguments(0, 0, "no arguments")
	oneShader   = arguments(1, 1, "one shader")
	someShaders = arguments(1, math.MaxInt, "one or more shaders")
)
