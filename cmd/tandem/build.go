package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/internal/wasm/jsmodule"
	"github.com/tandem-gpu/tandem/internal/wasm/site"
)

func buildCommand() *cobra.Command {
	var page pageFlags
	var dir string
	var module bool
	cmd := &cobra.Command{
		Use:   "build [PACKAGE | --js] -o DIR [-- ARG...]",
		Short: "Write a Go program as a static web site, or the JavaScript module",
		Long: `Build a Go main package, by default the current folder, for the browser, and write
a site that any web server can host, under any path. Browsers offer WebGPU only
over https or on localhost.

The files of a folder "static" in the package are copied in. An index.html there
replaces the default page.

With --js it writes Tandem's JavaScript module and its TypeScript declarations,
for pages that have no Go of their own.`,
		Example: `  tandem build . -o site
  tandem build --js -o site/tandem`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dir == "" {
				return usagef("name the site's folder with -o DIR")
			}
			if module {
				return jsmodule.Write(cmd.Context(), dir, nil)
			}
			program, err := page.program(cmd, args)
			if err != nil {
				return err
			}
			return program.Build(cmd.Context(), dir)
		},
	}
	page.addTo(cmd)
	onePackage := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !module {
			return onePackage(cmd, args)
		}
		if len(args) > 0 || page.tags != "" || page.env != nil {
			return errors.New("--js writes Tandem's own module, so it takes no package, --tags or --env")
		}
		return nil
	}
	cmd.Flags().BoolVar(&module, "js", false, "write the JavaScript module instead of a program")
	cmd.Flags().StringVarP(&dir, "output", "o", "", "the site's `folder`")
	_ = cmd.RegisterFlagCompletionFunc("output", completeFolders) // The flag exists.
	return cmd
}

// pageFlags are the flags and arguments that build and serve share.
type pageFlags struct {
	tags string
	env  []string
}

func (f *pageFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.tags, "tags", "", "build `tags`, separated by commas")
	cmd.Flags().StringArrayVar(&f.env, "env", nil, "give the program the variable `NAME=VALUE`")
	cmd.ValidArgsFunction = completeFolders
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if packages, _ := splitAtDash(cmd, args); len(packages) > 1 {
			return fmt.Errorf("%s takes one package, such as . or ./cmd/app; the program's own arguments go after --", cmd.Name())
		}
		return nil
	}
}

// splitAtDash parts the command's own arguments from those after "--".
func splitAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

func (f *pageFlags) program(cmd *cobra.Command, args []string) (site.Program, error) {
	packages, passed := splitAtDash(cmd, args)
	program := site.Program{Package: ".", Args: passed, Env: map[string]string{}}
	if len(packages) > 0 {
		program.Package = packages[0]
	}
	if info, err := os.Stat(program.Package); err == nil && !info.IsDir() && filepath.Ext(program.Package) != ".go" {
		return program, usagef("%s takes a Go package, and %s is not Go; to try a shader alone in a browser, use tandem play", cmd.Name(), program.Package)
	}
	if f.tags != "" {
		program.BuildFlags = []string{"-tags=" + f.tags}
	}
	for _, variable := range f.env {
		name, value, ok := strings.Cut(variable, "=")
		if !ok || name == "" {
			return program, usagef("--env takes NAME=VALUE, and got %q", variable)
		}
		program.Env[name] = value
	}
	return program, nil
}
