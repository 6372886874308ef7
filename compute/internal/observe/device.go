// Package observe is a device as package inspect sees it.
//
// Every program keeps a little: its errors, and where its buffers and kernels came
// from. Events and captures are behind a Hook, which only inspect.Watch attaches. The
// linker leaves that code out of a program that never watches, as it does the methods
// of inspect.Device, so nothing here may name the type tracer but Device.Watched.
package observe

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/host"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/sources"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// Unnamed is the name of a shader that was given none.
const Unnamed = "shader"

// Limits on the text that is kept for observers.
const (
	maxKeptErrors   = 50
	maxMessageBytes = 8 << 10
	maxNameBytes    = 200
)

// Device is the inspect.Device of an open device. Its methods may be called from any goroutine.
type Device struct {
	id    inspect.ID
	on    *transfer.Device
	marks atomic.Uint64 // counts the times that a memory has got another writer
	clock gpuClock      // used as batches retire, one at a time

	finished atomic.Bool

	mu         sync.Mutex // guards the rest, and the fields of Kernel and record that say so; no other lock is taken under it
	kernels    map[inspect.ID]*Kernel
	unnamed    map[string]int // how many kernels have been named after each line
	errors     []inspect.Error
	errorCount uint64
	lastError  *fault.Error
}

// Hook is told of what a device does while somebody watches.
type Hook interface {
	// Launch returns the Trace for the steps of a launch, or nil. finish, if not nil,
	// is called once they are queued, with what kept them from it.
	Launch(l Launch) (trace any, finish func(error))
	// Bound is told of a call's first arguments.
	Bound(k *Kernel, slots []params.Slot)
	// Waited is told of a wait that has just ended.
	Waited(began inspect.Time)
}

// New returns the record of a device, which need not be connected yet.
func New(on *transfer.Device) *Device {
	return &Device{id: inspect.NewID(), on: on, kernels: map[inspect.ID]*Kernel{}, unnamed: map[string]int{}}
}

// Hook returns nil unless somebody watches.
func (d *Device) Hook() Hook {
	hook, _ := d.on.Queue.Observer().(Hook)
	return hook
}

// Watched implements inspect.Watchable.
func (d *Device) Watched(on bool) {
	var o queue.Observer
	if on {
		o = tracer{d}
	}
	d.on.Queue.Observe(o)
}

// Counters returns the device's totals and its present load.
func (d *Device) Counters() inspect.Counters {
	totals, depth := d.on.Queue.Load()
	usage, lost := d.on.Allocator.Usage(), errors.Is(d.on.Queue.Err(), driver.ErrDeviceLost)
	d.mu.Lock()
	defer d.mu.Unlock()
	return inspect.Counters{
		Runs: totals[queue.Launch], BytesUploaded: totals[queue.Upload], BytesDownloaded: totals[queue.Download], BytesCopied: totals[queue.Copy],
		Errors: d.errorCount, Memory: usage.Bytes, PeakMemory: usage.PeakBytes, QueueDepth: depth, Lost: lost,
	}
}

// record is the Note of a buffer or image that observers can see.
type record struct {
	id      inspect.ID
	stack   Stack
	element *host.Element // of a buffer

	// These are guarded by the device's mu.
	writer  *Kernel
	block   *resource.Resource // whose layout its contents have, if a kernel has bound it
	boundAt int64
	array   arrayShape
}

// An arrayShape says that a buffer of this size holds an array. Its elements then count for more than a block's layout.
type arrayShape struct {
	element *host.Element
	size    int64
	lengths []int
}

// SetShape notes the shape of a buffer's array, for as long as the buffer has this size.
func (d *Device) SetShape(m *alloc.Memory, element *host.Element, size int64, lengths []int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	recordOf(m).array = arrayShape{element, size, lengths}
}

// holds reports whether there is a shape, for a buffer that now has this size.
func (a arrayShape) holds(size int64) bool { return a.element != nil && a.size == size }

// NewMemory returns a user's buffer, or with no element an image, to be allocated.
func NewMemory(label string, element *host.Element, withSite bool) *alloc.Memory {
	r := &record{id: inspect.NewID(), element: element}
	if withSite {
		r.stack.Here()
	}
	return &alloc.Memory{Label: label, Listed: true, Note: r}
}

// Kernel is a compiled program. Its maker sets the exported fields before Compiled.
type Kernel struct {
	Program   *shaders.Program
	Source    string
	Includes  sources.Texts
	Options   shaders.Options // with KeepShape, what it was compiled with
	KeepShape bool
	Built     driver.Kernel
	Hits      atomic.Uint64 // of the caches in memory and on disk
	Runs      queue.Tally

	device      *Device // nil for one of the kit's own
	id          inspect.ID
	name        string
	stack       Stack
	compileTime inspect.Time

	// These are guarded by the device's mu.
	times    Times
	launches []inspect.Launch
	armed    bool
	capture  *inspect.Capture
	recipe   *recipe // the capture's, as are the copies
	copies   []*alloc.Memory
}

// Compiled lists a user's new program, whose compilation began at began. One with no
// name goes by the line that compiled it, and a number if that line compiled several.
func (d *Device) Compiled(k *Kernel, entry string, began inspect.Time) {
	name, unnamed := k.Program.Name, k.Program.Name == Unnamed
	if entry != "" {
		name += ":" + entry
	}
	k.device, k.id, k.compileTime = d, inspect.NewID(), inspect.Now()-began
	if k.stack.Here(); unnamed {
		if site := k.stack.Site(); site.File != "" {
			name += " at " + path.Base(site.File) + ":" + strconv.Itoa(site.Line)
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if unnamed {
		if d.unnamed[name]++; d.unnamed[name] > 1 {
			name += " (" + strconv.Itoa(d.unnamed[name]) + ")"
		}
	}
	k.name, d.kernels[k.id] = Clip(name, maxNameBytes), k
}

// Freed undoes Compiled.
func (d *Device) Freed(k *Kernel) {
	d.mu.Lock()
	delete(d.kernels, k.id)
	d.mu.Unlock()
	d.keepCapture(k, nil, nil, nil)
}

// keepCapture replaces a kernel's capture, and frees the old one's copies.
func (d *Device) keepCapture(k *Kernel, capture *inspect.Capture, replay *recipe, copies []*alloc.Memory) {
	d.mu.Lock()
	k.capture, k.recipe, k.copies, copies = capture, replay, copies, k.copies
	d.mu.Unlock()
	for _, m := range copies {
		m.Close()
	}
}

// Warnings returns those of the checker, and those of the writer that the device uses.
func (k *Kernel) Warnings() diag.List {
	list := slices.Clone(k.Program.Warnings)
	if code := k.Built.Code(); code != nil {
		for _, w := range code.Warnings {
			if !slices.Contains(list, w) {
				list = append(list, w)
			}
		}
	}
	return list
}

// Ran marks what a run has been given. A hot loop passes what this returned for the
// same slots before, and else zero; while nothing has changed, that costs one load.
func (k *Kernel) Ran(slots []params.Slot, before uint64) uint64 {
	if k.device == nil || before == k.device.marks.Load()+1 {
		return before
	}
	return k.mark(slots, true)
}

// mark gives a buffer the layout of the block that last wrote it, or else of the first that
// was given it. A reinterpreted view says nothing about its buffer, unless that is plain bytes.
func (k *Kernel) mark(slots []params.Slot, ran bool) uint64 {
	d := k.device
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range slots {
		s, block := &slots[i], &k.Program.Resources[i]
		if s.Memory() == nil {
			continue
		}
		r := s.Memory().Note.(*record)
		wrote := ran && block.Written && r.writer != k
		if wrote {
			r.writer = k
			d.marks.Add(1)
		}
		if (wrote || r.block == nil) && r.element != nil && (s.Buffer.Element == r.element || r.element.Size == 1) {
			r.block, r.boundAt = block, s.Buffer.Offset
		}
	}
	return d.marks.Load() + 1
}

// Refused keeps the error of a call that the user has just made.
func (d *Device) Refused(err error) {
	var t trace
	t.stack.Here()
	d.Failed(err, &t)
}

// Failed counts and keeps an error, with the line that its Trace has, if any. One that
// passes through several hands counts once.
func (d *Device) Failed(err error, from any) {
	var e *fault.Error
	if !errors.As(err, &e) || fault.OfContext(err) {
		return
	}
	var site inspect.Site
	if t, ok := from.(*trace); ok {
		site = t.stack.Site()
	}
	var findings diag.Findings
	message, found := err.Error(), errors.As(err, &findings)
	d.mu.Lock()
	defer d.mu.Unlock()
	if e == d.lastError {
		return
	}
	if d.lastError = e; !found {
		d.keepError(e.Kind.Error(), message, site)
	}
	for _, f := range findings {
		d.keepError(string(f.Bug), f.Error(), site)
	}
}

// keepError puts an entry last, merged with an earlier one like it.
func (d *Device) keepError(kind, message string, site inspect.Site) {
	entry := inspect.Error{At: inspect.Now(), Kind: kind, Message: Clip(message, maxMessageBytes), Site: site, Count: 1}
	d.errorCount++
	if i := slices.IndexFunc(d.errors, func(e inspect.Error) bool { return e.Message == entry.Message && e.Site == site }); i >= 0 {
		entry.Count += d.errors[i].Count
		d.errors = slices.Delete(d.errors, i, i+1)
	} else if len(d.errors) == maxKeptErrors {
		d.errors = slices.Delete(d.errors, 0, 1)
	}
	d.errors = append(d.errors, entry)
}
