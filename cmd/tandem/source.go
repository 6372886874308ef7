package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/runner"
	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/internal/atomicfile"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

// echoShader starts an example that needs no file.
const echoShader = `  echo 'buffer B { uint x[]; }; void main() { x[gl_GlobalInvocationID.x] *= 2; }' |`

// sourceFlags are the flags of every command that reads a shader.
type sourceFlags struct {
	defines, includeDirs []string
	entry                string
	noGuards             bool
}

func (f *sourceFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	cmd.Flags().StringArrayVarP(&f.includeDirs, "include", "I", nil, "look for #include files in this `folder` too")
	cmd.Flags().StringVar(&f.entry, "entry", "", "the `function` to run (default main)")
	cmd.Flags().BoolVar(&f.noGuards, "no-guards", false, "leave out the code that gives undefined GLSL one result on every device")
	_ = cmd.MarkFlagDirname("include") // The flag exists.
	cmd.ValidArgsFunction = completeFiles("comp", "glsl", "cs", "csh", "tandem")
}

func (f *sourceFlags) options() (shaders.Options, error) {
	options := shaders.Options{Defines: map[string]string{}, FS: hostFiles{}, IncludeDirs: f.includeDirs, Entry: f.entry, NoGuards: f.noGuards}
	for _, define := range f.defines {
		name, value, hasValue := strings.Cut(define, "=")
		if name == "" {
			return options, usagef("-D takes NAME or NAME=VALUE, and got %q", define)
		}
		if !hasValue {
			value = "1"
		}
		options.Defines[name] = value
	}
	return options, nil
}

// hostFiles opens any path, as an #include on the command line may name one
// that is absolute or leads upwards.
type hostFiles struct{}

func (hostFiles) Open(name string) (fs.File, error) { return os.Open(filepath.FromSlash(name)) }

// A source is a shader's text, and its name for messages.
type source struct{ name, text string }

// readSource reads a file, or standard input for "-".
func readSource(cmd *cobra.Command, path string) (source, error) {
	var src source
	if err := runner.Interruptible(cmd.Context(), func() (err error) { src, err = readShader(cmd.InOrStdin(), path); return err }); err != nil {
		return source{}, err
	}
	return src, nil
}

func readShader(in io.Reader, path string) (source, error) {
	name := "<stdin>"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return source{}, err
		}
		defer file.Close()
		in, name = file, path
	}
	// The compiler refuses far less than this, and says so.
	const enough = 64 << 20
	text, err := io.ReadAll(io.LimitReader(in, enough))
	if capture.IsCapture(text) {
		return source{}, fmt.Errorf("%s is a capture, not a shader; give its file to tandem run", name)
	}
	return source{name, string(text)}, err
}

func printWarnings(cmd *cobra.Command, warnings diag.List) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), warning)
	}
}

// spareShaders refuses an output file that is one of the shaders, by any path.
func spareShaders(output string, shaders ...string) error {
	to, err := os.Stat(output)
	exists := err == nil && to.Mode().IsRegular()
	for _, path := range shaders {
		if from, err := os.Stat(path); exists && err == nil && os.SameFile(from, to) {
			return usagef("-o %s would overwrite the shader %s; name another file", output, path)
		}
	}
	return nil
}

// writeOutput writes a whole file, or standard output if path is empty or "-".
func writeOutput(cmd *cobra.Command, path string, data []byte) error {
	if path != "" && path != "-" {
		return atomicfile.WriteBytes(path, data)
	}
	_, err := cmd.OutOrStdout().Write(data)
	return err
}

// An assignment is one NAME=VALUE of a flag.
type assignment struct{ flag, name, value string }

func (a assignment) String() string {
	return strings.TrimSuffix(fmt.Sprintf("--%s %s=%s", a.flag, a.name, a.value), "=")
}

// assignments splits a flag's values; form is how its help writes them.
func assignments(flag, form string, values []string) ([]assignment, error) {
	list := make([]assignment, len(values))
	for i, text := range values {
		name, value, _ := strings.Cut(text, "=")
		if name == "" || value == "" {
			return nil, usagef("--%s takes %s, and got %q", flag, form, text)
		}
		list[i] = assignment{flag, name, value}
	}
	return list, nil
}

// unknownName reports a name that is not one of the known ones.
func unknownName(a assignment, what string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("%v: the shader has no %s", a, what)
	}
	hint := ""
	if near := diag.Suggest(a.name, known); near != "" {
		hint = fmt.Sprintf(" (did you mean %s?)", near)
	}
	return fmt.Errorf("%v: no %s is called %s%s; there are: %s", a, what, a.name, hint, strings.Join(known, ", "))
}
