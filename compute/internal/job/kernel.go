package job

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/compute"
)

//go:embed glsl
var shared embed.FS

// A Folder holds a package's kernels, in the folder glsl. They may include the files of this package's too.
type Folder struct {
	Package string
	Files   fs.FS
	caller  *Folder // that of a job which runs one of these kernels, and whose text may include its own files
}

// Open implements fs.FS.
func (f *Folder) Open(name string) (fs.File, error) {
	if file, err := f.Files.Open(name); err == nil {
		return file, nil
	}
	if f.caller != nil {
		return f.caller.Open(name)
	}
	return shared.Open(name)
}

// Macros are a kernel's compile-time settings. An int becomes a uint, and a bool 0 or 1.
type Macros map[string]any

// A Kernel is a file of a glsl folder, and what comes before it.
type Kernel struct {
	File string
	// Folder holds the file, if the job's does not.
	Folder *Folder
	Macros Macros
	// Threads is the size of its workgroups, if that is not the usual one.
	Threads int
	// User is the caller's GLSL, which comes first so that no macro can touch it.
	User string
	// Header follows the macros.
	Header string
	// Scalars are the parameters of User's function "expression" that are Go values; see CheckScalars.
	Scalars []Scalar
	// Bare leaves the guards out. It is for a kernel that does nothing undefined, and gains by it on a GPU.
	Bare bool
}

// source appends a kernel's text.
func (j *Job) source(text []byte, k *Kernel) []byte {
	define := func(name string, value any) {
		text = append(append(append(text, "#define "...), name...), ' ')
		switch value := value.(type) {
		case int:
			text = append(strconv.AppendInt(text, int64(value), 10), 'u')
		case bool:
			text = append(text, choose[byte](value, '1', '0'))
		case string:
			text = append(text, value...)
		}
		text = append(text, '\n')
	}
	text = append(text, k.User...)
	define("THREADS", cmp.Or(k.Threads, Threads))
	define("PROCESSOR", j.Processor)
	define("SUBGROUP", j.Subgroup)
	if j.Processor {
		define("TILE", j.Tile())
		define("RUNNERS", j.Runners())
	}
	for _, name := range Sorted(make([]string, 0, 16), k.Macros) {
		define(name, k.Macros[name])
	}
	return append(append(append(append(text, k.Header...), "#include \"glsl/"...), k.File...), "\"\n"...)
}

// A Library holds a device's compiled kernels. Even a hit in the device's own cache
// reads the included files again, which takes longer than many kernels run.
type Library struct {
	Plan     Plan
	mu       sync.Mutex
	kernels  map[string]*compute.Kernel // by source
	contests map[string]*contest        // by name
	scripts  map[string]*script         // by key
	steps    int                        // about how many those have
	text     []byte                     // the last source that was looked for
}

// MaxKernels bounds a library, as there is no end to callers' expressions.
const MaxKernels = 256

var libraries = struct {
	sync.Mutex
	byDevice map[*compute.Device]*Library
}{byDevice: map[*compute.Device]*Library{}}

// LibraryOf forgets the devices that are closed whenever it meets a new one.
func LibraryOf(device *compute.Device) *Library {
	libraries.Lock()
	defer libraries.Unlock()
	l := libraries.byDevice[device]
	if l == nil {
		maps.DeleteFunc(libraries.byDevice, func(d *compute.Device, _ *Library) bool { return d.Err() != nil })
		l = &Library{Plan: PlanFor(device.Info()), kernels: map[string]*compute.Kernel{}, contests: map[string]*contest{}, scripts: map[string]*script{}}
		libraries.byDevice[device] = l
	}
	return l
}

// Kernels returns those that the library holds.
func (l *Library) Kernels() []*compute.Kernel {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Values(l.kernels))
}

// Compile returns a kernel from the device's library, and compiles it if it is not there.
func (j *Job) Compile(k Kernel) (*compute.Kernel, error) {
	l := j.library
	l.mu.Lock()
	l.text = j.source(l.text[:0], &k)
	if compiled := l.kernels[string(l.text)]; compiled != nil {
		l.mu.Unlock()
		return compiled, nil
	}
	source, folder := string(l.text), j.folder
	l.mu.Unlock()
	if k.Folder != nil {
		folder = &Folder{Package: k.Folder.Package, Files: k.Folder.Files, caller: j.folder}
	}
	options := []compute.CompileOption{compute.Name(folder.Package + "/" + strings.TrimSuffix(k.File, ".comp")), compute.IncludeFS(folder), compute.SearchPath(".")}
	if k.Bare {
		options = append(options, compute.NoGuards())
	}
	ctx := j.Ctx
	if j.begun {
		ctx = context.WithoutCancel(ctx)
	}
	compiled, err := j.Device.Compile(ctx, source, options...)
	if errors.Is(err, compute.ErrCompile) {
		err = Reworded(err)
	}
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// Any one makes room. Another job may be about to launch it, so the garbage collector closes it.
	for other := range l.kernels {
		if len(l.kernels) < MaxKernels {
			break
		}
		delete(l.kernels, other)
		l.forgetScripts() // which would keep it alive
	}
	l.kernels[source] = compiled
	return compiled, nil
}
