package main

import (
	"cmp"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/gen"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func genCommand() *cobra.Command {
	var (
		flags  sourceFlags
		output string
		file   gen.File
	)
	cmd := &cobra.Command{
		Use:   "gen SHADER... -o FILE.go",
		Short: "Write Go types and typed functions for shaders",
		Long: `Write Go structs with the padding that the shaders' buffers need, and a typed function for
each kernel, so that a wrong argument fails to compile. The shaders are embedded.
--entry takes several functions, separated by commas.`,
		Example: `  tandem gen saxpy.comp -o kernels.go
  tandem gen nbody.comp --entry drift,kick -o kernels.go`,
		Args: someShaders,
	}
	flags.addTo(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default standard output)")
	cmd.Flags().StringVar(&file.Package, "package", "", "the Go package's `name` (default that of go generate, or main)")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if file.Package = cmp.Or(file.Package, os.Getenv("GOPACKAGE"), "main"); !token.IsIdentifier(file.Package) {
			return usagef("%q is not a Go package name", file.Package)
		}
		if err := spareShaders(output, paths...); err != nil {
			return err
		}
		options, err := flags.options()
		if err != nil {
			return err
		}
		for _, path := range paths {
			src, err := readSource(cmd, path)
			if err != nil {
				return err
			}
			for options.Entry = range strings.SplitSeq(flags.entry, ",") {
				kernel, err := embeddedKernel(src, options, filepath.Dir(output))
				if err != nil {
					return err
				}
				printWarnings(cmd, kernel.Program.Warnings)
				file.Kernels = append(file.Kernels, kernel)
			}
		}
		code, err := file.Generate()
		if err != nil {
			return err
		}
		return writeOutput(cmd, output, code)
	}
	return cmd
}

// embeddedKernel checks a shader, and gives its files their paths from the Go file's folder.
func embeddedKernel(src source, options shaders.Options, folder string) (k gen.Kernel, err error) {
	k = gen.Kernel{Entry: options.Entry, Defines: options.Defines}
	if k.Program, err = shaders.Parse(src.name, src.text, options); err != nil {
		return k, err
	}
	files := k.Program.Module.Files.Files
	options.Features = new(tree.Features) // a device with no features may include other files
	if plain, err := shaders.Parse(src.name, src.text, options); err == nil {
		files = append(files[:len(files):len(files)], plain.Module.Files.Files...)
	}
	for _, file := range files {
		if info, err := os.Stat(file.Name); err != nil || info.IsDir() {
			continue // the text of the -D macros
		}
		path, err := pathUnder(folder, file.Name)
		if err != nil {
			return k, err
		}
		k.Files = append(k.Files, path)
	}
	if len(k.Files) == 0 {
		return k, usagef("gen embeds the shader, so it must be a file")
	}
	for _, dir := range options.IncludeDirs {
		path, err := pathUnder(folder, dir)
		if err != nil {
			return k, err
		}
		k.Dirs = append(k.Dirs, path)
	}
	return k, nil
}

func pathUnder(folder, path string) (string, error) {
	base, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	full, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(base, full)
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("%s is outside %s, and Go embeds only files under the folder of the Go file; move one of them", path, base)
	}
	return filepath.ToSlash(relative), nil
}
