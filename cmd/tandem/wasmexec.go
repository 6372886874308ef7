package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/internal/wasm/runner"
)

func wasmExecCommand() *cobra.Command {
	var program runner.Program
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "wasm-exec [flags] PROGRAM.wasm [ARG]...",
		Short: "Run a Go wasm program in a headless browser, for go test -exec",
		Long: `Run a program built with GOOS=js GOARCH=wasm in a headless browser, with WebGPU.
Its input, output, arguments, environment and exit status pass through.

The program can read the working directory, the Go module around it, and the
folders in --read and TANDEM_WASM_READ. It can write to a private os.TempDir,
and to the folders in --write and TANDEM_WASM_WRITE.

The browser is the one in --browser or TANDEM_BROWSER, or else Chromium, Chrome,
Edge or Firefox from PATH. TANDEM_BROWSER_FLAGS adds to its command line.`,
		Example: `  GOOS=js GOARCH=wasm go test -exec 'tandem wasm-exec' ./...
  GOOS=js GOARCH=wasm go test -exec 'tandem wasm-exec --browser firefox' ./...
  GOOS=js GOARCH=wasm go run -exec 'tandem wasm-exec --write .' ./blur photo.jpg`,
		Args:              arguments(1, math.MaxInt, "a .wasm program"),
		ValidArgsFunction: completeFiles("wasm"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if timeout < 0 {
				return usagef("--timeout takes a length of time, such as 90s or 5m")
			}
			program.Path, program.Args, program.Env = args[0], args[1:], os.Environ()
			program.Stdin, program.Stdout, program.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			program.Readable = append(program.Readable, filepath.SplitList(os.Getenv("TANDEM_WASM_READ"))...)
			program.Writable = append(program.Writable, filepath.SplitList(os.Getenv("TANDEM_WASM_WRITE"))...)
			return runWasm(cmd.Context(), &program, timeout)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // Flags after the program's name are the program's.
	flags.StringVar(&program.Browser, "browser", "", "the browser's `program`")
	flags.StringArrayVar(&program.Readable, "read", nil, "let the program read this `folder`")
	flags.StringArrayVar(&program.Writable, "write", nil, "let the program read and write this `folder`")
	flags.BoolVar(&program.BrowserLog, "browser-log", false, "print the browser's own messages, such as WebGPU warnings")
	flags.StringVar(&program.Policy, "csp", "", "give the page this content security `policy`")
	flags.DurationVar(&timeout, "timeout", 0, "end the program after this long (default: never)")
	return cmd
}

func runWasm(ctx context.Context, program *runner.Program, timeout time.Duration) error {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	status, err := program.Run(ctx)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s did not end within the --timeout of %v", program.Path, timeout)
	case err == nil && status != 0:
		return exitStatus(status)
	}
	return err
}
