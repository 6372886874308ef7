package algo

import (
	"cmp"
	"embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/compute"
)

//go:embed glsl
var sources embed.FS

// macros are a kernel's compile-time settings. An int becomes a uint, and a bool 0 or 1.
type macros map[string]any

// A kernel is a file of the glsl folder, and what comes before it.
type kernel struct {
	file   string
	macros macros
	// threads is the size of its workgroups, if that is not the usual one.
	threads int
	// user is the caller's GLSL, which comes first so that no macro can touch it.
	user string
	// header follows the macros.
	header string
	// formula, if user is one, has scalars to check against the compiled kernel.
	formula *formula
	// bare leaves the guards out. It is for a kernel that does nothing undefined, and gains by it on a GPU.
	bare bool
}

func (j *job) source(k kernel) string {
	var text strings.Builder
	text.Grow(len(k.user) + len(k.header) + 512)
	define := func(name string, value any) {
		var literal string
		switch value := value.(type) {
		case int:
			literal = strconv.Itoa(value) + "u"
		case bool:
			literal = choose(value, "1", "0")
		case string:
			literal = value
		}
		text.WriteString("#define " + name + " " + literal + "\n")
	}
	text.WriteString(k.user)
	define("THREADS", cmp.Or(k.threads, threads))
	define("PROCESSOR", j.processor)
	define("SUBGROUP", j.subgroup)
	if j.processor {
		define("TILE", j.tile())
		define("RUNNERS", j.runners())
	}
	names := slices.AppendSeq(make([]string, 0, 16), maps.Keys(k.macros))
	slices.Sort(names)
	for _, name := range names {
		define(name, k.macros[name])
	}
	text.WriteString(k.header)
	text.WriteString("#include \"glsl/" + k.file + "\"\n")
	return text.String()
}

// A library holds a device's compiled kernels. Even a hit in the device's own cache
// reads the included files again, which takes longer than many kernels run.
type library struct {
	plan    plan
	mu      sync.Mutex
	kernels map[string]*compute.Kernel // by source
}

// maxKernels bounds a library, as there is no end to callers' expressions.
const maxKernels = 256

var libraries = struct {
	sync.Mutex
	byDevice map[*compute.Device]*library
}{byDevice: map[*compute.Device]*library{}}

// libraryOf forgets the devices that are closed whenever it meets a new one.
func libraryOf(device *compute.Device) *library {
	libraries.Lock()
	defer libraries.Unlock()
	l := libraries.byDevice[device]
	if l == nil {
		maps.DeleteFunc(libraries.byDevice, func(d *compute.Device, _ *library) bool { return d.Err() != nil })
		l = &library{plan: planFor(device.Info()), kernels: map[string]*compute.Kernel{}}
		libraries.byDevice[device] = l
	}
	return l
}

func (j *job) compile(k kernel) (*compute.Kernel, error) {
	l, source := j.library, j.source(k)
	l.mu.Lock()
	compiled := l.kernels[source]
	l.mu.Unlock()
	if compiled != nil {
		return compiled, nil
	}
	options := []compute.CompileOption{compute.Name("algo/" + strings.TrimSuffix(k.file, ".comp")), compute.IncludeFS(sources), compute.SearchPath(".")}
	if k.bare {
		options = append(options, compute.NoGuards())
	}
	compiled, err := j.device.Compile(j.ctx, source, options...)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// Any one makes room. Another job may be about to launch it, so the garbage collector closes it.
	for other := range l.kernels {
		if len(l.kernels) < maxKernels {
			break
		}
		delete(l.kernels, other)
	}
	l.kernels[source] = compiled
	return compiled, nil
}

// launch queues a kernel.
func (j *job) launch(k kernel, grid compute.Grid, args compute.Args) {
	if j.err != nil {
		return
	}
	compiled, err := j.compile(k)
	if err == nil && k.formula != nil {
		j.checkScalars(k.formula, compiled.Program().Module)
	}
	if err == nil && j.err == nil {
		err = compiled.Launch(grid, args)
	}
	j.note(err)
}

// launchTiles runs a workgroup for each tile of n elements. The kernel's WIDE form has
// vec4 loads and no bounds tests, and takes the whole tiles. Its other form takes the
// rest, as a vec4 cannot reach the last elements of every buffer.
func (j *job) launchTiles(k kernel, n, tile int, args compute.Args) {
	args["n"] = n
	if n >= tile {
		k.macros["WIDE"], args["first"] = true, 0
		j.launch(k, groups(n/tile), args)
	}
	if n%tile != 0 {
		k.macros["WIDE"], args["first"] = false, n/tile
		j.launch(k, groups(1), args)
	}
}

// launchEach is launchTiles for a kernel with an invocation for each element, or in
// its WIDE form, if that is wanted, for every four. A short buffer is not worth a second launch.
func (j *job) launchEach(n int, wide bool, form func(wide bool) kernel, args compute.Args) {
	const short = 1 << 12
	first := 0
	if n >= short && wide {
		args["first"], first = 0, n&^3
		j.launch(form(true), invocations(n/4), args)
	}
	if first < n || n == 0 { // an empty launch still finds a wrong expression
		args["first"] = first
		j.launch(form(false), invocations(n-first), args)
	}
}

// runs is the grid for a kernel that includes runs.glsl.
func (p *plan) runs(n int) compute.Grid { return compute.Groups(1, ceilDiv(n, p.runners()), 1) }

// runners is the size of its workgroups.
func (p *plan) runners() int { return choose(p.driver, lanes/2, 1) }

func groups(n int) compute.Grid      { return compute.Groups(n, 1, 1) }
func invocations(n int) compute.Grid { return compute.Count(n, 1, 1) }
