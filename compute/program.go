package compute

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/host"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// program is a checked shader on one device, with the variants of it that the
// driver has built. Kernels of the same source and options share one.
type program struct {
	*shaders.Program
	device   *Device
	key      programKey
	config   *compileConfig
	includes []fileRead
	binaries binaries
	params   *params
	shape    shape.Options
	first    *variant      // built by Compile
	record   *kernelRecord // nil for one of the kit's own

	users int // guarded by the cache's mu
	hits  uint64

	building sync.Mutex // guards variants, which is nil once the program is freed
	variants map[variantKey]*variant

	fitting sync.Mutex // guards fits
	fits    map[fitKey]error
}

// variant is a program as the driver built it.
type variant struct {
	*shaders.Program
	kernel driver.Kernel
	// The indices in Resources of the blocks that the rewriting added, or -1.
	launch, status, debug int
	inputs                launchInputs
}

type variantKey struct {
	folded  bool
	formats string // of the images declared without one, in order
}

type fitKey struct {
	resource int
	element  *host.Element
	several  bool
}

func (d *Device) newProgram(ctx context.Context, key programKey, config *compileConfig) (*program, error) {
	features := d.info.Features
	options := config.parseOptions(features)
	record := &fileRecord{files: config.files}
	if config.files != nil {
		options.FS = record
	}
	checked, err := shaders.Parse(config.name, key.source, options)
	if err == nil {
		err = checked.Require(features)
	}
	if err != nil {
		return nil, &Error{ErrCompile, err}
	}
	p := &program{
		Program: checked, device: d, key: key, config: config, includes: record.taken(),
		binaries: binaries{device: d, byName: config.binaries},
		variants: map[variantKey]*variant{}, fits: map[fitKey]error{},
	}
	if err := p.checkLimits(); err != nil {
		return nil, err
	}
	p.params, p.shape = newParams(checked), p.chooseShape()
	formats := p.formats(func(i int) tree.Format { return p.Resources[i].DefaultFormat() })
	if p.first, err = p.variant(ctx, variantKey{formats: formats}); err != nil {
		return nil, err
	}
	return p, nil
}

// openFormat reports whether a resource takes its format from the image bound to it.
func openFormat(r *resource.Resource) bool {
	return r.Kind == resource.Image && r.Used && r.Format == tree.NoFormat
}

// formats returns the formats part of a variantKey.
func (p *program) formats(of func(resource int) tree.Format) string {
	var list strings.Builder
	for i := range p.Resources {
		if openFormat(&p.Resources[i]) {
			list.WriteString(string(of(i)) + " ")
		}
	}
	return list.String()
}

// variant returns a variant, which it builds if this is its first use.
func (p *program) variant(ctx context.Context, key variantKey) (*variant, error) {
	p.building.Lock()
	defer p.building.Unlock()
	if p.variants == nil {
		return nil, p.closedError()
	}
	if v := p.variants[key]; v != nil {
		return v, nil
	}
	v, err := p.rewrite(key)
	if err != nil {
		return nil, err
	}
	if v.debugSize() > driver.MaxInline {
		return nil, errorf(ErrLimit, "%s has too many asserts for its debug buffer; remove some, or turn debugging off", p.Name)
	}
	d := p.device
	if err := d.lock(ctx, d.turn); err != nil {
		return nil, err
	}
	defer func() { <-d.turn }()
	within, stop := d.within(ctx)
	defer stop()
	if v.kernel, err = d.driver.NewKernel(within, driver.KernelDesc{Program: v.Program, Binaries: &p.binaries}); err != nil {
		if list := (diag.List)(nil); errors.As(err, &list) {
			return nil, &Error{ErrCompile, err}
		}
		if within.Err() != nil && isContextError(err) {
			return nil, d.ended(ctx)
		}
		return nil, d.driverError(ErrCompile, "compiling "+p.Name, err)
	}
	p.variants[key] = v
	return v, nil
}

func (p *program) rewrite(key variantKey) (*variant, error) {
	options := shaders.VariantOptions{Formats: map[int]tree.Format{}, DebugBytes: p.debugBytes(), Quirks: p.device.info.Quirks}
	formats := strings.Fields(key.formats)
	for i := range p.Resources {
		if openFormat(&p.Resources[i]) {
			options.Formats[i], formats = tree.Format(formats[0]), formats[1:]
		}
	}
	if !p.device.info.Interprets {
		launch := p.shape
		launch.Folded = key.folded
		options.Launch = &launch
	}
	rewritten, err := p.Variant(options)
	if err != nil {
		return nil, &Error{ErrCompile, err}
	}
	v := &variant{Program: rewritten}
	v.launch, v.status, v.debug = v.added(shape.InputsBlock), v.added(shape.StatusBlock), v.added(shaders.DebugBlock)
	if v.launch >= 0 {
		v.inputs = newLaunchInputs(&v.Resources[v.launch], p.Resources)
	}
	return v, nil
}

// added returns the index of a block that the rewriting added, or -1.
func (v *variant) added(name string) int {
	return slices.IndexFunc(v.Resources, func(r resource.Resource) bool { return r.Var.Added && r.Name == name })
}

func (p *program) closedError() error { return errorf(ErrClosed, "the kernel %s is closed", p.Name) }

// free releases the variants once queued work is done with them.
func (p *program) free() {
	p.noteFreed()
	p.building.Lock()
	variants := p.variants
	p.variants = nil
	p.building.Unlock()
	p.device.mu.Lock()
	for _, v := range variants {
		p.device.discard(v.kernel)
	}
	p.device.commit()
}

// fit says whether a buffer's elements can back a block.
func (p *program) fit(index int, s span, block *layout.Type) error {
	key := fitKey{index, s.element, s.size > int64(s.element.Size)}
	p.fitting.Lock()
	defer p.fitting.Unlock()
	err, known := p.fits[key]
	if !known {
		err = s.element.Fits(block, key.several)
		p.fits[key] = err
	}
	return err
}
