package compute

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// These are a hot loop's short cuts. Checking and planning a run takes several
// times as long as a browser takes to encode it.

// repeat queues the last run again if only the values of uniforms have changed since,
// and reports whether that was so.
func (c *Call) repeat(grid *Grid) (repeated bool, err error) {
	q := c.p.device.queue
	c.mu.Lock()
	if repeated = c.repeats && c.prepared && c.grown() < 0 &&
		c.grid.size == grid.size && c.grid.inGroups == grid.inGroups && !grid.indirect && q.Observer() == nil; repeated {
		err = c.dispatch(q.Life())
	}
	c.mu.Unlock()
	return repeated, err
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
func (c *Call) noteWord(name string, t params.Target) {
	if len(c.words) < maxWords && len(t.Resources) == 1 && t.Value != nil && t.Value.Class == tree.Scalar &&
		c.p.Resources[t.Resources[0]].Kind.IsUniform() && c.slots[t.Resources[0]].Buffer.Memory == nil &&
		!slices.ContainsFunc(c.words, func(w word) bool { return w.name == name }) {
		c.words = append(c.words, word{strings.Clone(name), t.Resources[0], t.Offset, t.Value.Kind})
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
		if !fits || s.Buffer.Memory != nil {
			return false
		}
		binary.LittleEndian.PutUint32(s.Data[w.offset:], bits)
		c.run.Changed(w.resource)
		return true
	}
	return false
}
