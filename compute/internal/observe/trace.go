package observe

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
)

// maxArgs is the most arguments that an event lists.
const maxArgs = 64

// Launch is a launch that is about to be queued.
type Launch struct {
	Kernel *Kernel
	Slots  []params.Slot
	// One of the kit's kernels shows as the transfer that it makes.
	Kind   queue.Kind
	Amount uint64
	Unit   string // "invocations" or "groups"
	Size   [3]int64
	Counts transfer.Span // in place of Size, for an indirect launch
	Slice  *Slice        // if only a part is queued now
}

// tracer is the Hook, and the queue's Observer.
type tracer struct{ d *Device }

// trace follows one run or transfer from its call to its end. It holds what an
// event is made from; the text is made only if a watcher has room for it.
type trace struct {
	kind       inspect.Kind
	stack      Stack
	start, end inspect.Time
	bytes      int64

	kernel      *Kernel // of a run
	unit        string
	size, first [3]int64
	counts      operand
	operands    []operand // parallel to the program's Resources; or the source and target of a transfer
	launch      int       // in the kernel's launches, or -1

	whole *trace // the run that this is a slice of
	last  bool   // of its slices

	// These are filled in as its steps retire, under the device's mu.
	slices            int
	unseen            int64 // the invocations of a sliced run that no timed slice has had
	timed             bool
	gpuStart, gpuTime time.Duration
	err               error
}

// operand is a range of a buffer, an image, or the bytes of uniforms.
type operand struct {
	memory       *alloc.Memory
	offset, size int64
	data         []byte
}

var kinds = [...]inspect.Kind{
	queue.Launch: inspect.KindRun, queue.Upload: inspect.KindUpload, queue.Download: inspect.KindDownload, queue.Copy: inspect.KindCopy, queue.Fill: inspect.KindFill,
}

func newTrace(kind inspect.Kind, bytes uint64, operands int) *trace {
	t := &trace{kind: kind, start: inspect.Now(), bytes: int64(bytes), operands: make([]operand, operands)}
	t.stack.Here()
	return t
}

func (o tracer) Transfer(s queue.Step, c driver.Command, uses []queue.Use) any {
	t := newTrace(kinds[s.Kind], s.Amount, 2)
	for _, u := range uses {
		if m := u.Owner.(*alloc.Memory); u.Access&queue.Writes != 0 {
			t.operands[1] = operand{m, c.DstOffset, t.bytes, nil}
		} else {
			t.operands[0] = operand{m, c.SrcOffset, t.bytes, nil}
		}
	}
	return t
}

func (o tracer) Launch(l Launch) (_ any, finish func(error)) {
	if l.Kind == queue.Hidden {
		return nil, nil
	}
	if l.Kind != queue.Launch {
		t := newTrace(kinds[l.Kind], l.Amount, 2)
		for i := range l.Slots {
			if s := &l.Slots[i]; s.Memory() != nil {
				t.operands[min(params.Access(&l.Kernel.Program.Resources[i])&queue.Writes, 1)] = operand{s.Memory(), s.Buffer.Offset, s.Buffer.Size, nil}
			}
		}
		return t, nil
	}
	if s := l.Slice; s != nil && invocations(s.Size) < s.Total {
		return o.d.slice(l), nil
	}
	return o.d.run(l, true)
}

// run returns the trace of a user's launch. One that is seen from its start may be captured.
func (d *Device) run(l Launch, fromStart bool) (t *trace, finish func(error)) {
	t = newTrace(inspect.KindRun, 0, len(l.Slots))
	t.kernel, t.unit, t.size, t.counts = l.Kernel, l.Unit, l.Size, operand{l.Counts.Memory, l.Counts.Offset, l.Counts.Size, nil}
	for i := range l.Slots {
		s := &l.Slots[i]
		if t.operands[i] = (operand{s.Memory(), s.Buffer.Offset, s.Buffer.Size, nil}); s.Memory() == nil {
			t.operands[i].data = slices.Clone(s.Data)
		}
	}
	if t.launch = d.launchAt(l.Kernel, t.stack.Site()); fromStart && d.arm(l.Kernel, false) {
		finish = d.startCapture(t, l.Slots)
	}
	return t, finish
}

// launchAt returns a line's place among a kernel's launches, or -1 if there is no room for it.
func (d *Device) launchAt(k *Kernel, site inspect.Site) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	i := slices.IndexFunc(k.launches, func(l inspect.Launch) bool { return l.Site == site })
	if i < 0 && len(k.launches) < inspect.MaxLaunches {
		i, k.launches = len(k.launches), append(k.launches, inspect.Launch{Site: site})
	}
	return i
}

func (o tracer) Bound(k *Kernel, slots []params.Slot) {
	if k.device != nil {
		k.mark(slots, false)
	}
}

func (o tracer) Waited(began inspect.Time) {
	t := newTrace(inspect.KindWait, 0, 0)
	t.start, t.end = began, t.start
	inspect.Publish(1, func(int) inspect.Event { return t.event(o.d) })
}

// gpuClock places a device's timer readings on the host's clock. Drivers give no
// common moment, but no command starts before its call or ends after the host has
// seen it end. The offset moves only when it would break one of those rules.
type gpuClock struct {
	offset inspect.Time
	known  bool
}

func (c *gpuClock) narrow(least, most inspect.Time) {
	if !c.known {
		c.offset, c.known = most, true
	}
	c.offset = min(max(c.offset, least), most)
}

// Retired adds a batch's runs to their kernels' times, and offers its events.
func (o tracer) Retired(steps []queue.Step) {
	d, now := o.d, inspect.Now()
	least, most := inspect.Time(math.MinInt64), inspect.Time(math.MaxInt64)
	ended := make([]*trace, 0, len(steps))
	d.mu.Lock()
	for i := range steps {
		s := &steps[i]
		t, ok := s.Trace.(*trace)
		if !ok || t.end != 0 {
			continue
		}
		t.err = cmp.Or(t.err, s.Err)
		if c := s.Command; c != nil && c.Timed && c.End != 0 && c.End >= c.Start {
			if !t.timed {
				t.timed, t.gpuStart = true, c.Start
			}
			t.gpuTime += c.End - c.Start
			least, most = max(least, t.start-inspect.Time(c.Start)), min(most, now-inspect.Time(c.End))
		}
		if !s.More {
			ended = t.conclude(ended, now)
		}
	}
	d.mu.Unlock()
	if most != math.MaxInt64 {
		d.clock.narrow(least, most)
	}
	inspect.Publish(len(ended), func(i int) inspect.Event { return ended[i].event(d) })
}

// conclude appends t to those that have ended, and after a last slice its run. The caller holds the device's mu.
func (t *trace) conclude(ended []*trace, now inspect.Time) []*trace {
	t.end, ended = now, append(ended, t)
	switch {
	case t.whole != nil:
		if t.whole.gather(t); t.last {
			return t.whole.conclude(ended, now)
		}
	case t.kernel != nil:
		if t.timed {
			t.kernel.times.Add(t.gpuTime)
		}
		if t.launch >= 0 {
			t.kernel.launches[t.launch].Runs++
		}
	}
	return ended
}

func (t *trace) event(d *Device) inspect.Event {
	e := inspect.Event{Device: d.id, Kind: t.kind, Slices: t.slices, Bytes: t.bytes, Site: t.stack.Site(), Start: t.start, End: t.end}
	if t.timed {
		e.Timed, e.GPUStart, e.GPUTime = true, inspect.Time(t.gpuStart)+d.clock.offset, t.gpuTime
	}
	if t.err != nil {
		e.Error = Clip(t.err.Error(), maxMessageBytes/8)
	}
	if t.kernel != nil {
		e.Name, e.Kernel, e.Args = t.kernel.name, t.kernel.id, t.runArgs()
		return e
	}
	for i, o := range t.operands {
		if o.memory != nil {
			e.Args = append(e.Args, o.arg([...]string{"from", "to"}[i]))
			if e.Name == "" || o.memory.Listed {
				e.Name = shownName(o.memory)
			}
		}
	}
	return e
}

func (t *trace) runArgs() []inspect.Arg {
	args := append(make([]inspect.Arg, 0, len(t.operands)+2), t.gridArg())
	for i, o := range t.operands {
		switch r := &t.kernel.Program.Resources[i]; {
		case o.memory != nil:
			args = append(args, o.arg(params.ShortName(r)))
		case r.Kind.IsUniform():
			for _, m := range r.Layout.Members[:min(len(r.Layout.Members), maxArgs)] {
				args = append(args, inspect.Arg{Name: params.MemberName(r, m), Value: Value(m.Type, o.data[m.Offset:])})
			}
		}
	}
	return args[:min(len(args), maxArgs)]
}

// gridArg leaves out the trailing axes of length 1.
func (t *trace) gridArg() inspect.Arg {
	if t.counts.memory != nil {
		return t.counts.arg("groups")
	}
	axes := t.size[:]
	for len(axes) > 1 && axes[len(axes)-1] == 1 {
		axes = axes[:len(axes)-1]
	}
	arg := inspect.Arg{Name: t.unit, Value: List(axes, " × ")}
	if t.unit == "slice" {
		arg.Value += " invocations from " + List(t.first[:], ", ")
	}
	return arg
}

func (o operand) arg(name string) inspect.Arg {
	text, r := shownName(o.memory), recordOf(o.memory)
	if r.element != nil && o.size < o.memory.Bytes() {
		size := int64(r.element.Size)
		text += "[" + List([]int64{o.offset / size, (o.offset + o.size + size - 1) / size}, ":") + "]"
	}
	return inspect.Arg{Name: name, Value: text, Resource: r.id}
}

// shownName is the label, or else what the dashboard calls a resource that has none.
func shownName(m *alloc.Memory) string {
	switch id := strconv.FormatUint(uint64(idOf(m)), 10); {
	case !m.Listed:
		return "staging"
	case m.Label != "":
		return Clip(m.Label, maxNameBytes)
	case m.Image != nil:
		return "image " + id
	default:
		return "buffer " + id
	}
}
