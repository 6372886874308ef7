package compute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/observe"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/shaders"
)

// CompileOption is a setting of Compile, CompileFile or CompileFS.
type CompileOption func(*compileConfig)

type compileConfig struct {
	name, entry string
	defines     map[string]string
	constants   map[string]string
	files       fs.FS
	dirs        []string
	system      fs.FS // in place of files; SearchPath sets it, so that only then is it linked
	keepShape   bool
	noGuards    bool
	internal    bool              // one of the kit's own kernels
	binaries    map[string]string // of a saved kernel
}

// Name names a shader given as a string, in messages and on the dashboard.
func Name(name string) CompileOption { return func(c *compileConfig) { c.name = name } }

// Entry names the function to run in place of main, so that one file can hold
// several kernels.
func Entry(function string) CompileOption { return func(c *compileConfig) { c.entry = function } }

// Define defines a macro. A string is its text as it stands; a Go number or bool
// becomes a GLSL literal of the same kind.
func Define(name string, value any) CompileOption {
	return func(c *compileConfig) { c.defines[name] = literal(value) }
}

// Constant sets a specialization constant, named by its name or its decimal id.
func Constant(name string, value any) CompileOption {
	return func(c *compileConfig) { c.constants[name] = literal(value) }
}

func literal(value any) string {
	text := fmt.Sprint(value)
	switch value.(type) {
	case float32, float64, Half:
		if !strings.ContainsAny(text, ".eIN") {
			text += ".0"
		}
	case uint, uint8, uint16, uint32, uint64:
		text += "u"
	}
	return text
}

// IncludeFS is where #include looks for a shader given as a string, which can
// otherwise include nothing.
func IncludeFS(files fs.FS) CompileOption { return func(c *compileConfig) { c.files = files } }

// SearchPath adds folders to search, in order, for included files that are not
// beside the file that includes them. CompileFile and CompileFS search them for
// the shader too. Without IncludeFS or CompileFS they are the system's folders.
func SearchPath(dirs ...string) CompileOption {
	return func(c *compileConfig) {
		for _, dir := range dirs {
			c.dirs, c.system = append(c.dirs, filepath.ToSlash(dir)), systemFiles{}
		}
	}
}

// NoReshape runs the shader in hardware groups of the author's size, one
// invocation for each thread, even if its invocations do not cooperate.
func NoReshape() CompileOption { return func(c *compileConfig) { c.keepShape = true } }

// NoGuards leaves out the code that gives one result on every device to what GLSL leaves
// undefined: an index out of range, unwritten memory, a division by zero and the like.
// It is for a shader that does none of these, and for which you have measured a gain.
func NoGuards() CompileOption { return func(c *compileConfig) { c.noGuards = true } }

func newCompileConfig(options []CompileOption) *compileConfig {
	c := &compileConfig{name: observe.Unnamed, defines: map[string]string{}, constants: map[string]string{}}
	for _, option := range options {
		if option != nil {
			option(c)
		}
	}
	if isNil(c.files) {
		c.files = c.system
	}
	return c
}

// parseOptions returns the compiler's options, all but the file system.
func (c *compileConfig) parseOptions(features Features) shaders.Options {
	return shaders.Options{Defines: c.defines, Constants: c.constants, IncludeDirs: c.dirs, Entry: c.entry, Features: &features, NoGuards: c.noGuards}
}

// key is equal for two configurations that compile the same files alike.
func (c *compileConfig) key() string {
	parts := []string{c.name, c.entry, fmt.Sprint(c.keepShape, c.noGuards, c.internal, c.files == nil, len(c.dirs), len(c.defines))}
	parts = append(parts, c.dirs...)
	for _, values := range []map[string]string{c.defines, c.constants} {
		start := len(parts)
		for name, value := range values {
			parts = append(parts, strconv.Quote(name)+value)
		}
		slices.Sort(parts[start:])
	}
	return fmt.Sprintf("%q", parts)
}

// Compile makes a kernel of GLSL source. Compiling the same text with the same
// options again costs almost nothing.
func (d *Device) Compile(ctx context.Context, source string, options ...CompileOption) (*Kernel, error) {
	kernel, err := d.compile(ctx, source, newCompileConfig(options))
	if errors.Is(err, ErrCompile) && isFileName(source) {
		err = errorf(ErrCompile, "%w\nCompile takes GLSL source; for a file use CompileFile", err)
	}
	return kernel, err
}

// CompileFile makes a kernel of a GLSL file.
func (d *Device) CompileFile(ctx context.Context, path string, options ...CompileOption) (*Kernel, error) {
	return d.CompileFS(ctx, systemFiles{}, filepath.ToSlash(path), options...)
}

// CompileFS makes a kernel of a GLSL file in a file system, such as an embed.FS.
func (d *Device) CompileFS(ctx context.Context, files fs.FS, name string, options ...CompileOption) (*Kernel, error) {
	if err := d.Err(); err != nil {
		return nil, err
	}
	config := newCompileConfig(options)
	config.files = files
	source, err := config.load(name)
	if err != nil {
		d.report(d.refused(err))
		return nil, err
	}
	return d.compile(ctx, source, config)
}

func (d *Device) compile(ctx context.Context, source string, config *compileConfig) (*Kernel, error) {
	if err := d.Err(); err != nil {
		return nil, err
	}
	ctx = orBackground(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	key := programKey{config.key(), source}
	p, cached := d.programs.Get(key, func(p *program) bool { return p.record.Includes.Match(config.files) })
	if cached {
		p.record.Hits.Add(1)
		return newKernel(p), nil
	}
	began := inspect.Now()
	p, err := d.newProgram(ctx, key, config)
	if err != nil {
		if d.Err() == nil && !errors.Is(err, ctx.Err()) {
			d.report(d.refused(err))
		}
		return nil, err
	}
	if !config.internal {
		d.observed.Compiled(p.record, config.entry, began)
	}
	d.programs.Add(key, p)
	return newKernel(p), nil
}

// runHelper queues a run of one of the kit's own kernels, which the cache keeps compiled.
func (d *Device) runHelper(h transfer.Helper) error {
	k, err := d.Compile(d.queue.Life(), h.Source, Name("tandem helper"), func(c *compileConfig) { c.internal, c.defines = true, h.Macros })
	if err != nil {
		return cmp.Or(d.Err(), err)
	}
	defer k.state.close()
	args := Args{}
	for name, value := range h.Args {
		if s, ok := value.(transfer.Span); ok {
			value = &Buffer[byte]{span{s, holder{device: d, view: true}}}
		}
		args[name] = value
	}
	c, err := k.Bind(args)
	if err != nil {
		return err
	}
	c.kind, c.amount = h.Kind, uint64(h.Bytes)
	return c.LaunchContext(h.Context, Grid{size: h.Count})
}
