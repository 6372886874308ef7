package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/bench"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// flagValues completes flags by name, since a name means the same in every command.
var flagValues = map[string]cobra.CompletionFunc{
	"device":    completeDevices,
	"only":      cobra.FixedCompletions(bench.Names(), cobra.ShellCompDirectiveNoFileComp),
	"output":    completeAnyFile,
	"browser":   completeAnyFile,
	"read":      completeFolders,
	"write":     completeFolders,
	"export":    completeFolders,
	"in":        completeAssignment(dataNames, pathsFrom),
	"out":       completeAssignment(dataNames, pathsFrom),
	"zero":      completeAssignment(bufferNames, nil),
	"columns":   completeAssignment(bufferNames, nil),
	"skip-rows": completeAssignment(bufferNames, nil),
	"set":       completeAssignment(valueNames, nil),
	"image":     completeAssignment(imageNames, formatNames),
	"sampler":   completeAssignment(samplerNames, samplerChoices),
	"swap":      completeSwap,
	"show":      completeShow,
}

var (
	completeAnyFile = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

// addCompletion completes the commands' flags, and adds cobra's completion
// command, with an example like the rest.
func addCompletion(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if complete, ok := flagValues[flag.Name]; ok {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // A command's own choice stands.
			}
		})
	}
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.Short = "Print a shell's completion script"
		cmd.Example = `  source <(tandem completion bash)
  tandem completion fish > ~/.config/fish/completions/tandem.fish`
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = func(*cobra.Command, []string) error {
			return usagef("name a shell: bash, fish, powershell or zsh")
		}
	}
}

// completeFlag offers words for a flag's value.
func completeFlag(cmd *cobra.Command, flag string, words ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
}

// completeFiles completes an argument with files that have one of the extensions.
func completeFiles(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

func completeDevices(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	words := []string{"all", "gpu", "software", "wgpu", "gl", "vk", "cpu", "browser"}
	infos, _ := compute.Devices(cmd.Context()) // With no device, the words remain.
	for _, info := range infos {
		words = append(words, cobra.CompletionWithDesc(info.Selector(), info.Name))
		for _, mode := range info.Modes {
			words = append(words, info.Backend+":"+mode)
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

// A namer lists what one kind of flag can name in a shader.
type namer func(*shaders.Program) []string

// completeAssignment completes NAME=VALUE. values may be nil.
func completeAssignment(names namer, values func(typed string) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		name, value, named := strings.Cut(typed, "=")
		switch {
		case !named:
			return offer(typed, "", namesIn(cmd, args, names), "=")
		case values != nil:
			return offer(typed, name+"=", values(value), "")
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

func completeSwap(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names := namesIn(cmd, args, dataNames)
	if first, _, ok := strings.Cut(typed, ","); ok {
		return offer(typed, first+",", slices.DeleteFunc(names, func(name string) bool { return name == first }), "")
	}
	return offer(typed, "", names, ",")
}

// offer returns the words that fit what is typed, each between a prefix and a
// suffix. The shell adds no space after one that must go on.
func offer(typed, prefix string, words []string, suffix string) (fitting []cobra.Completion, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	for _, word := range words {
		if word = prefix + word + suffix; strings.HasPrefix(word, typed) && !slices.Contains(fitting, word) {
			fitting = append(fitting, word)
			if suffix != "" || strings.HasSuffix(word, "/") {
				directive |= cobra.ShellCompDirectiveNoSpace
			}
		}
	}
	return fitting, directive
}

// namesIn looks in those shaders of the command line that compile.
func namesIn(cmd *cobra.Command, paths []string, names namer) (found []string) {
	var flags sourceFlags
	flags.defines, _ = cmd.Flags().GetStringArray("define") // Without the flag there are none.
	flags.includeDirs, _ = cmd.Flags().GetStringArray("include")
	entry, _ := cmd.Flags().GetString("entry")
	flags.entry, _, _ = strings.Cut(entry, ",")
	options, _ := flags.options()
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || path == "-" || !info.Mode().IsRegular() {
			continue // reading a terminal or a pipe would hold up the shell
		}
		if src, err := readShader(nil, path); err == nil {
			if program, err := shaders.Parse(src.name, src.text, options); err == nil {
				found = append(found, names(program)...)
			}
		}
	}
	return found
}

// resourceNames names each resource of the kinds as the shader's own code does.
func resourceNames(program *shaders.Program, kinds ...resource.Kind) (names []string) {
	for _, r := range program.Resources {
		switch {
		case !r.Used || !slices.Contains(kinds, r.Kind):
		case !r.Kind.IsBlock():
			names = append(names, r.Name)
		case r.Instance != "" && !r.Kind.IsUniform():
			names = append(names, r.Instance)
		default:
			for _, field := range r.Type.Fields {
				names = append(names, strings.TrimPrefix(r.Instance+"."+field.Name, "."))
			}
		}
	}
	return names
}

func bufferNames(p *shaders.Program) []string {
	return resourceNames(p, resource.Storage, resource.Counters)
}

func imageNames(p *shaders.Program) []string {
	return resourceNames(p, resource.Image, resource.Combined, resource.Texture)
}

func samplerNames(p *shaders.Program) []string {
	return resourceNames(p, resource.Combined, resource.Sampler)
}

func dataNames(p *shaders.Program) []string { return append(bufferNames(p), imageNames(p)...) }

func valueNames(p *shaders.Program) []string {
	names := resourceNames(p, resource.Uniform, resource.Push, resource.Loose)
	for _, constant := range p.Module.Constants {
		names = append(names, constant.Name)
	}
	return names
}

func formatNames(string) (names []string) {
	for _, f := range tree.Formats() {
		names = append(names, string(f.Format))
	}
	return names
}

func samplerChoices(typed string) (choices []string) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	for _, word := range []string{"nearest", "linear", "clamp", "repeat", "mirror", "border"} {
		choices = append(choices, before+word)
	}
	return choices
}

// pathsFrom lists the folder that a typed path ends in. A shell would not look
// for files after NAME=.
func pathsFrom(typed string) (paths []string) {
	dir, start := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(dir)) // What cannot be read offers nothing.
	for _, entry := range entries {
		path := dir + entry.Name()
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path += "/"
		}
		if start != "" || !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, path)
		}
	}
	return paths
}
