package compute

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// These are a hot loop's short cuts. Checking and planning a run takes several
// times as long as a browser takes to encode it, so a run that differs from the
// call's last one only in the values of uniforms is added to that one's command,
// or is a copy of it.

// lastRun is where a call's last run is, if that was one plain dispatch.
type lastRun struct {
	batch  *batch // nil if there is none
	reuses uint64 // of the batch, at that time
	step   int
	grid   Grid
	// changed counts the uniform blocks that have been set since, up to two, and
	// block is the last of them.
	changed, block int
}

func (l *lastRun) change(block int) {
	if l.changed == 0 || l.block != block {
		l.changed, l.block = min(l.changed+1, 2), block
	}
}

// remember notes that the batch's last step is a whole run of the call. The
// caller holds the call's mu and the device's.
func (c *Call) remember(b *batch, v *variant) {
	// A guarded or printing dispatch has its place in the batch among its inputs.
	if v.status < 0 && v.Debug == nil {
		c.last.batch, c.last.reuses, c.last.step = b, b.reuses, len(b.steps)-1
	}
}

// repeat queues the last run again, and reports whether it could. It leaves all
// that is unusual, errors included, to launch.
func (c *Call) repeat(grid *Grid) bool {
	d, last := c.p.device, &c.last
	c.mu.Lock()
	b := last.batch
	if b == nil || !c.prepared || last.grid.size != grid.size || last.grid.inGroups != grid.inGroups || grid.indirect || inspect.Watching() {
		c.mu.Unlock()
		return false
	}
	d.mu.Lock()
	ok := b == d.open && b.reuses == last.reuses && b.hasRoom(1) && !c.kernel.state.closed && d.life.Err() == nil
	for i := range c.uses {
		ok = ok && !c.uses[i].memory.closed
	}
	if ok {
		if !d.repeats || !c.addToLast(b) {
			c.copyLast(b)
		}
		last.changed = 0
		for i := range c.uses {
			if u := &c.uses[i]; u.access&writes != 0 {
				u.memory.version++
			}
		}
		c.noteRun(&b.steps[last.step], &plainRun)
	}
	d.mu.Unlock() // The pump is awake, since the batch is not empty.
	c.mu.Unlock()
	return ok
}

var plainRun runOptions

// addToLast has the last run's command run once more, and reports whether it
// could: nothing may lie between, and only one uniform block may vary.
func (c *Call) addToLast(b *batch) bool {
	last := &c.last
	if last.step != len(b.steps)-1 || last.changed > 1 {
		return false
	}
	command := &b.commands[b.steps[last.step].command]
	again := &command.Again
	if last.changed == 1 {
		if again.Count > 0 && (again.Values == nil || again.Block != last.block) || command.Bindings[last.block].Data == nil {
			return false
		}
		again.Block = last.block
	}
	if last.changed == 1 || again.Values != nil {
		start, values := len(b.data)-len(again.Values), c.bindings[again.Block].Data
		b.data, b.bytes = append(b.data, values...), b.bytes+len(values)
		again.Values = b.data[start:]
	}
	again.Count++
	b.repeats++
	return true
}

// copyLast appends a copy of the last run, with the uniforms' present values.
func (c *Call) copyLast(b *batch) {
	s := b.steps[c.last.step]
	command := b.commands[s.command]
	command.Again, command.Bindings = driver.Again{}, keep(&b.bindings, command.Bindings)
	for i := range c.bindings {
		if binding := &command.Bindings[i]; binding.Data != nil {
			binding.Data = b.keepData(c.bindings[i].Data)
		}
	}
	s.command, c.last.step = len(b.commands), len(b.steps)
	b.commands, b.steps = append(b.commands, command), append(b.steps, s)
}

// word is a 32-bit scalar uniform that has been Set by a name.
type word struct {
	name             string
	resource, offset int
	kind             tree.Kind
}

// maxWords keeps the search of a call's words quicker than a look-up by name.
const maxWords = 8

// noteWord is called, with the call's mu, after a Set has succeeded.
func (c *Call) noteWord(name string, t target) {
	if len(c.words) < maxWords && len(t.resources) == 1 && t.value != nil && t.value.Class == tree.Scalar &&
		c.p.Resources[t.resources[0]].Kind.IsUniform() && c.slots[t.resources[0]].buffer.memory == nil &&
		!slices.ContainsFunc(c.words, func(w word) bool { return w.name == name }) {
		c.words = append(c.words, word{strings.Clone(name), t.resources[0], t.offset, t.value.Kind})
	}
}

// setWord is Set for a word and a value that needs no conversion. It reports
// whether it was one. The caller holds the call's mu.
func (c *Call) setWord(name string, value any) bool {
	for i := range c.words {
		w := &c.words[i]
		if w.name != name {
			continue
		}
		var bits uint32
		var fits bool
		switch v := value.(type) {
		case float32:
			bits, fits = math.Float32bits(v), w.kind == tree.Float
		case uint32:
			bits, fits = v, w.kind == tree.Uint
		case int32:
			bits, fits = uint32(v), w.kind == tree.Int
		case int:
			bits, fits = uint32(v), (w.kind == tree.Int || w.kind == tree.Uint) && v >= 0 && v <= math.MaxInt32
		}
		s := &c.slots[w.resource]
		if !fits || s.buffer.memory != nil {
			return false
		}
		binary.LittleEndian.PutUint32(s.data[w.offset:], bits)
		c.last.change(w.resource)
		return true
	}
	return false
}
