package compute

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/arrange"
	"github.com/tandem-gpu/tandem/compute/internal/host"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// Call is a kernel with its arguments bound, for a hot loop: running it looks up
// no name, and neither that nor Set allocates.
type Call struct {
	kernel *Kernel
	p      *program
	kind   queue.Kind // with amount, what a launch counts as
	amount uint64

	mu    sync.Mutex    // guards the rest
	slots []params.Slot // parallel to the program's Resources
	// Once prepared, bindings and uses say what slots mean to the driver and the
	// queue. Changing a uniform's value leaves them valid.
	prepared bool
	bindings []driver.Binding
	uses     []queue.Use
	variants [launchKinds]*variant // nil until needed
	ragged   uint64                // with pooling, what those were chosen for, as in shape.Options
	pooling  shape.Pooling
	arranged arrange.Plan
	scratch  []byte
	words    []word

	// run is the last dispatch. If it is a whole plain launch, repeats says so and grid is its grid.
	run     queue.Run
	inputs  []byte        // the run's launch block
	ids     driver.Launch // the same for a device that Interprets
	repeats bool
	grid    Grid
	marked  uint64 // what the observer answered to it
}

// Bind checks the arguments and returns a call with them. Any that are left out
// must be Set before it runs.
func (k *Kernel) Bind(args Args) (*Call, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	c := k.newCall()
	if err := c.setAll(args); err != nil {
		return nil, err
	}
	return c, nil
}

func (k *Kernel) newCall() *Call {
	p := k.state.program
	return &Call{kernel: k, p: p, kind: queue.Launch, amount: 1, slots: p.params.Slots()}
}

// setAll gives arguments to a call that has none.
func (c *Call) setAll(args Args) (err error) {
	const few = 16 // which need no allocation
	p := c.p
	defer func() { err = p.device.refused(err) }()
	list := make([]argument, 0, few)
	for name, value := range args {
		list = append(list, argument{name: name, value: value})
	}
	slices.SortFunc(list, func(a, b argument) int { return strings.Compare(a.name, b.name) }) // so that one mistake gives one message
	for i := range list {
		a := &list[i]
		if a.Target, err = p.params.Find(a.name); err != nil {
			return err
		}
		a.whole = a.Value == nil || spanIn(reflect.ValueOf(a.value)) != nil
		for j := range list[:i] {
			if earlier := &list[j]; earlier.clashes(a) {
				return errorf(ErrBind, "the arguments %q and %q of %s both set %s; give only one",
					earlier.name, a.name, p.Name, params.Describe(&p.Resources[earlier.Resources[0]]))
			}
		}
		if err := c.set(a.name, a.Target, a.value); err != nil {
			return err
		}
	}
	c.announce()
	return nil
}

// announce shows an observer the arguments.
func (c *Call) announce() {
	if hook := c.p.device.observed.Hook(); hook != nil {
		hook.Bound(c.p.record, c.slots)
	}
}

// borrowCall returns a call with no arguments, for one launch.
func (k *Kernel) borrowCall() *Call {
	if c := k.spare.Swap(nil); c != nil {
		return c
	}
	return k.newCall()
}

// giveBack takes a call's arguments away, so that it keeps none alive, and keeps its memory.
func (k *Kernel) giveBack(c *Call) {
	c.p.params.Clear(c.slots)
	clear(c.bindings)
	clear(c.uses)
	clear(c.arranged.Spares[:cap(c.arranged.Spares)])
	clear(c.run.Command.Bindings)
	c.prepared, c.repeats, c.grid, c.ids = false, false, Grid{}, driver.Launch{}
	c.run = queue.Run{Command: driver.Command{Bindings: c.run.Command.Bindings}}
	k.spare.Store(c)
}

// argument is one of Args, and where it goes.
type argument struct {
	params.Target
	name  string
	value any
	whole bool // it takes all of its resources
}

// clashes reports whether two arguments set some of the same thing.
func (a *argument) clashes(b *argument) bool {
	return (a.whole || b.whole || a.Offset < b.Offset+b.Value.End() && b.Offset < a.Offset+a.Value.End()) &&
		slices.ContainsFunc(a.Resources, func(r int) bool { return slices.Contains(b.Resources, r) })
}

// Clone returns a call with the same arguments, which can be set and run by itself.
func (c *Call) Clone() *Call {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	clone := &Call{kernel: c.kernel, p: c.p, kind: c.kind, amount: c.amount, slots: slices.Clone(c.slots), variants: c.variants, ragged: c.ragged, pooling: c.pooling}
	for i := range clone.slots {
		s := &clone.slots[i]
		s.Data, s.Given = slices.Clone(s.Data), slices.Clone(s.Given)
	}
	return clone
}

func (c *Call) check() error {
	if c == nil || c.p == nil {
		return errorf(ErrInvalid, "there is no call; make one with Kernel.Bind")
	}
	return nil
}

// Set replaces one argument for the runs that follow. After an error the argument
// is as it was.
func (c *Call) Set(name string, value any) error {
	if err := c.check(); err != nil {
		return err
	}
	c.mu.Lock()
	if c.setWord(name, value) {
		c.mu.Unlock()
		return nil
	}
	defer c.mu.Unlock()
	t, err := c.p.params.Find(name)
	if err != nil {
		return c.p.device.refused(err)
	}
	if err = c.set(name, t, value); err == nil {
		c.noteWord(name, t)
	}
	return err
}

// The value of an argument is looked at only through reflection and type assertions, and never handed
// to an interface's method or to fmt. That keeps it from escaping to the heap, so
// that Set("a", float32(i)) does not allocate.

var (
	spanType  = reflect.TypeFor[span]()
	imageType = reflect.TypeFor[*Image]()
	noSpan    span
)

// spanIn returns the span of a *Buffer of any element type, and else nil.
func spanIn(v reflect.Value) *span {
	if v.Kind() != reflect.Pointer || v.Type().Elem().Kind() != reflect.Struct || v.Type().Elem().NumField() != 1 {
		return nil
	}
	if v.IsNil() {
		if v.Type().Elem().Field(0).Type == spanType {
			return &noSpan
		}
		return nil
	}
	if v.Elem().Field(0).Type() != spanType {
		return nil
	}
	return (*span)(v.UnsafePointer())
}

func (c *Call) set(name string, t params.Target, value any) error {
	if buffer := spanIn(reflect.ValueOf(value)); buffer != nil && len(t.Resources) > 1 && c.p.Resources[t.Resources[0]].Kind == resource.Storage {
		return c.setTwins(name, t.Resources, buffer)
	}
	for _, index := range t.Resources {
		if kind, err := c.setResource(index, t, value); err != nil {
			return c.p.device.refusef(kind, "argument %q of %s: %w", name, c.p.Name, err)
		}
	}
	return nil
}

// setTwins gives a buffer to the blocks on one binding. They may view it as several types, so its elements need fit only one.
func (c *Call) setTwins(name string, twins []int, buffer *span) error {
	now := buffer.now()
	if now.Element != nil && slices.ContainsFunc(twins, func(i int) bool { return c.p.fit(i, &now.Span, c.p.Resources[i].Layout) == nil }) {
		now.Element = nil
	}
	for _, i := range twins {
		if kind, err := c.checkBuffer(i, &now); err != nil {
			return c.p.device.refusef(kind, "argument %q of %s: %w", name, c.p.Name, err)
		}
	}
	for _, i := range twins {
		c.slots[i], c.prepared = params.Slot{Buffer: now.Span, Whole: !now.view}, false
	}
	return nil
}

// setResource returns, with an error, its kind.
func (c *Call) setResource(index int, t params.Target, value any) (kind, err error) {
	r, s := &c.p.Resources[index], &c.slots[index]
	v := reflect.ValueOf(value)
	buffer := spanIn(v)
	sampler, isSampler := value.(Sampler)
	switch {
	case !v.IsValid():
		return ErrBind, wrongValue(r, nil)
	case buffer != nil && r.Kind.IsBlock() && r.Kind != resource.Loose:
		now := buffer.now()
		if kind, err = c.checkBuffer(index, &now); err == nil {
			s.Buffer, s.Whole, s.Twin, c.prepared = now.Span, !now.view, false, false
		}
		return kind, err
	case buffer == nil && r.Kind.IsUniform() && v.Type() != imageType:
		return ErrBind, c.setUniform(index, t, v)
	case r.Kind == resource.Sampler && isSampler:
		if kind, err = c.p.device.checkSampler(sampler); err == nil {
			s.Sampler, c.prepared = sampler, false
		}
		return kind, err
	case !r.Kind.IsBlock() && r.Kind != resource.Sampler && v.Type() == imageType && !v.IsNil():
		image := (*Image)(v.UnsafePointer())
		if kind, err = c.checkImage(r, image); err != nil {
			return kind, err
		}
		if openFormat(r) && (s.Image.Memory == nil || c.format(index) != image.Format()) {
			c.variants = [launchKinds]*variant{}
		}
		s.Image, s.Sampler, c.prepared = image.texels, image.sampler, false
		return nil, nil
	}
	return ErrBind, wrongValue(r, v.Type())
}

func (c *Call) setUniform(index int, t params.Target, v reflect.Value) error {
	s, value := &c.slots[index], t.Value
	if value == nil {
		value = c.p.Resources[index].Layout
	}
	c.scratch = zeros(c.scratch, value.End())
	if t.Value == nil && v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 {
		if v.Len() < len(c.scratch) {
			return tooSmall(int64(v.Len()), &c.p.Resources[index])
		}
		for i := range c.scratch {
			c.scratch[i] = byte(v.Index(i).Uint())
		}
	} else if err := host.Pack(c.scratch, value, v); err != nil {
		return err
	}
	copy(s.Data[t.Offset:], c.scratch)
	c.run.Changed(index)
	if s.Buffer.Memory != nil {
		s.Buffer, s.Whole, c.prepared = transfer.Span{}, false, false
	}
	for i := range s.Given {
		s.Given[i] = s.Given[i] || t.Value == nil || i == t.Member
	}
	return nil
}

// Run queues exactly n invocations, as Kernel.Run does.
func (c *Call) Run(n int) error { return c.Launch(Count(n, 1, 1)) }

// Run2D queues exactly x by y invocations.
func (c *Call) Run2D(x, y int) error { return c.Launch(Count(x, y, 1)) }

// Run3D queues exactly x by y by z invocations.
func (c *Call) Run3D(x, y, z int) error { return c.Launch(Count(x, y, z)) }

// RunGroups queues x by y by z whole workgroups.
func (c *Call) RunGroups(x, y, z int) error { return c.Launch(Groups(x, y, z)) }

// Launch queues the invocations of a grid.
func (c *Call) Launch(grid Grid) error {
	if err := c.check(); err != nil {
		return err
	}
	if repeated, err := c.repeat(&grid); repeated {
		return err
	}
	return c.launch(grid, runOptions{})
}

// Start is Launch with an event, which gives the launch's outcome and GPU time.
func (c *Call) Start(grid Grid) (*Event, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	return c.start(grid, runOptions{timed: c.p.device.info.Timers})
}

func (c *Call) start(grid Grid, options runOptions) (*Event, error) {
	d := c.p.device
	options.event = d.queue.NewEvent()
	if err := c.launch(grid, options); err != nil {
		return nil, err
	}
	d.queue.Conclude(queue.Step{Event: options.event})
	return d.event(options.event, d.Err())
}

// zeros returns n zero items in the room of s. Appending a made slice would allocate under the race detector.
func zeros[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
