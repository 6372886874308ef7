package compute

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/arrange"
	"github.com/tandem-gpu/tandem/compute/internal/diskcache"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/host"
	"github.com/tandem-gpu/tandem/compute/internal/observe"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/sources"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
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
	binaries diskcache.Binaries
	params   *params.Table
	shape    shape.Options
	tuning   shape.Tuning
	buffers  arrange.Shader
	first    *variant // built by Compile
	record   *observe.Kernel

	building sync.Mutex // guards variants, which is nil once the program is freed
	variants map[variantKey]*variant

	fitting sync.Mutex // guards fits
	fits    map[fitKey]error
}

type programKey struct{ options, source string }

// variant is a program as the driver built it.
type variant struct {
	*shaders.Program
	kernel driver.Kernel
	// The indices in Resources of the blocks that the rewriting added, or -1.
	launch, status, debug int
	pools                 []int // likewise, by number
	inputs                launchInputs
	judge                 queue.Judge
	buffers               []addedBuffer
	groups                int64 // the most in one dispatch that its scratch memory serves, or 0
}

// launchKind is what a variant's launches have in common.
type launchKind uint8

const (
	plainLaunch  launchKind = iota
	foldedLaunch            // an indirect one
	narrowLaunch            // one of so many workgroups that each is better off with fewer threads
	launchKinds
)

type variantKey struct {
	kind    launchKind
	ragged  uint64 // with pooling, as in shape.Options
	pooling shape.Pooling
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
	limits := &d.info.Limits
	options.Limits = shaders.Limits{Invocations: limits.GroupInvocations, Size: limits.GroupSize, SharedBytes: limits.SharedBytes}
	if size := d.info.SubgroupSize; size[0] == size[1] && !d.info.NoSubgroupBarrier {
		options.SubgroupSize, options.Matrices = size[0], d.info.Matrices
	}
	record := &sources.Recorder{Files: config.files}
	if config.files != nil {
		options.FS = record
	}
	checked, err := shaders.Parse(config.name, key.source, options)
	if err == nil {
		err = checked.Require(features | FeatureSubgroups | shaders.EmulatedTypes)
	}
	if err != nil {
		return nil, fault.Wrap(ErrCompile, err)
	}
	if d.info.Interprets {
		checked.Warnings = append(checked.Warnings, checked.RunWarnings()...)
	}
	p := &program{
		Program: checked, device: d, key: key, config: config,
		record:   &observe.Kernel{Program: checked, Source: key.source, Includes: record.Texts(), Options: options, KeepShape: config.keepShape},
		variants: map[variantKey]*variant{}, fits: map[fitKey]error{},
	}
	p.binaries = diskcache.Binaries{Dir: d.config.cacheFolder(), Hits: &p.record.Hits, Log: d.log, Saved: config.binaries}
	if err := p.checkLimits(); err != nil {
		return nil, err
	}
	if d.info.Quirks.Tuned() && !config.keepShape {
		p.tuning = p.Tuning()
	}
	p.params, p.shape = params.New(checked), p.chooseShape()
	if err := p.buildFirst(ctx); err != nil {
		return nil, err
	}
	p.record.Built, p.Warnings = p.first.kernel, p.first.Warnings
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
		return nil, errorf(ErrClosed, "%v is closed", kernelName(p.Name))
	}
	if v := p.variants[key]; v != nil {
		return v, nil
	}
	v, err := p.rewrite(key)
	if err != nil {
		return nil, err
	}
	if n, most := count(v.Program, resource.Storage, resource.Counters), p.device.info.Limits.StorageBuffers; n > most {
		return nil, errorf(ErrLimit, "%s needs %d storage buffers with the kit's own, and the limit of %s is %d; merge some blocks", p.Name, n, p.device.info.Name, most)
	}
	if v.debugSize() > driver.MaxInline {
		return nil, errorf(ErrLimit, "%s has too many asserts for its debug buffer; remove some, or turn debugging off", p.Name)
	}
	q := p.device.queue
	err = q.Call(ctx, func(ctx context.Context, device driver.Device) (err error) {
		v.kernel, err = device.NewKernel(ctx, driver.KernelDesc{Program: v.Program, Binaries: &p.binaries})
		if list := (diag.List)(nil); errors.As(err, &list) {
			return fault.Wrap(ErrCompile, err)
		}
		if ctx.Err() != nil && fault.OfContext(err) {
			return err
		}
		return q.DriverError(ErrCompile, "compiling "+p.Name, err)
	})
	if err != nil {
		return nil, err
	}
	if err := p.allocate(ctx, v); err != nil {
		q.Discard(v.kernel)
		v.freeAdded()
		return nil, err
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
		launch.Folded, launch.Ragged, launch.Pooling = key.kind == foldedLaunch, key.ragged, key.pooling
		if key.kind == narrowLaunch {
			launch.Narrow = p.tuning.Narrow
		}
		options.Launch = &launch
	}
	rewritten, err := p.Variant(options)
	if err != nil {
		return nil, fault.Wrap(ErrCompile, err)
	}
	v := &variant{Program: rewritten, judge: &judge{p.device, p.Name, rewritten.Debug}}
	v.launch, v.status, v.debug = v.added(shape.InputsBlock), v.added(shape.StatusBlock), v.added(shaders.DebugBlock)
	for key.pooling != "" && v.added(shape.PoolBlock(len(v.pools))) >= 0 {
		v.pools = append(v.pools, v.added(shape.PoolBlock(len(v.pools))))
	}
	if v.launch >= 0 {
		v.inputs = newLaunchInputs(&v.Resources[v.launch], p.Resources, options.Launch)
	}
	return v, nil
}

// added returns the index of a block that the rewriting added, or -1.
func (v *variant) added(name string) int {
	return slices.IndexFunc(v.Resources, func(r resource.Resource) bool { return r.Var.Added && r.Name == name })
}

// Free releases the variants once queued work is done with them. The cache calls it.
func (p *program) Free() {
	p.device.observed.Freed(p.record)
	p.building.Lock()
	defer p.building.Unlock()
	for _, v := range p.variants {
		p.device.queue.Discard(v.kernel)
		v.freeAdded()
	}
	p.variants = nil
}

// fit says whether a buffer's elements can back a block.
func (p *program) fit(index int, s *transfer.Span, block *layout.Type) error {
	key := fitKey{index, s.Element, s.Size > int64(s.Element.Size)}
	p.fitting.Lock()
	defer p.fitting.Unlock()
	err, known := p.fits[key]
	if !known {
		err = s.Element.Fits(block, key.several)
		p.fits[key] = err
	}
	return err
}
