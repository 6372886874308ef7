package engine

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

// On Metal and Direct3D 12, wgpu reports work as done that the GPU never did, and gives
// no way to ask the API. So there the work leaves proof, which its fence reads back.

// has is Quirks.Has for those two. In a browser it is a constant, so what it guards is not linked.
func (d *Device) has(q quirk.Quirk) bool {
	if quirk.Translates { // with && the function would be too large to inline
		return d.info.Quirks.Has(q)
	}
	return false
}

// watch shows that a batch ran to its end. The batch starts by storing a new number in
// counter, and ends by reading it. Metal gives up only the pass that failed, so there
// each pass ends with a kernel that counts on. That also gives an empty pass its timestamps.
type watch struct {
	counter binding.ID
	closing binding.Closing
}

const closingWGSL = `@group(0) @binding(0) var<storage, read_write> counter: u32;
@compute @workgroup_size(1) fn main() { counter++; }`

const wordUsage = binding.Storage | binding.CopySrc | binding.CopyDst

func (d *Device) startWatch(ctx context.Context) (err error) {
	w := &d.watch
	if w.counter, err = d.newBuffer(wordUsage, 4); err != nil || !d.has(quirk.EmptyPasses) {
		return err
	}
	layout, group, pipeline := d.ids.take(), d.ids.take(), d.ids.take()
	var c binding.Commands
	c.NewLayout(layout, []binding.Slot{{Type: binding.StorageBuffer}})
	c.NewGroup(group, layout, []binding.Entry{{Object: w.counter, Size: 4}})
	if err := d.run(ctx, &c); err != nil {
		return err
	}
	w.closing = binding.Closing{Pipeline: pipeline, Group: group}
	d.batch.commands.Closing = &w.closing
	return translate(d.gpu.NewPipeline(ctx, pipeline, closingWGSL, "main", layout))
}

func (d *Device) beginProof() {
	w, b := &d.watch, &d.batch
	w.closing.Count++
	var number [4]byte
	binary.LittleEndian.PutUint32(number[:], w.closing.Count)
	b.commands.Copy(w.counter, 0, b.ring, int64(b.push(number[:])), 4)
}

func (d *Device) endProof() {
	f := d.batch.fence
	f.counter, f.count = f.readBack(d.watch.counter, 0, 4), d.watch.closing.Count
}

// readBack adds a copy of a few bytes to the fence's staging.
func (f *fence) readBack(buffer binding.ID, offset int64, size int) place {
	out := &f.device.batch.commands
	out.EndPass()
	to, err := f.reserve(out, size)
	if err != nil {
		f.result.Fail(err)
		return to
	}
	out.Copy(to.stage.id, int64(to.offset), buffer, offset, int64(size))
	return to
}

// trial is a run of a pipeline that has not been seen to start. The limit on a group's
// size is each pipeline's own on Metal, and falls as the kernel needs more registers.
type trial struct {
	command         *driver.Command
	pipeline        *pipeline
	witness, groups place // the groups of an indirect run, which may have none
}

func (d *Device) addTrial(c *driver.Command, p *pipeline) {
	f := d.batch.fence
	t := trial{command: c, pipeline: p, witness: f.readBack(p.witness, 0, 4)}
	if c.Src != nil {
		t.groups = f.readBack(bufferID(c.Src), c.SrcOffset, 12)
	}
	f.trials = append(f.trials, t)
}

// checkProof loses the device if the batch was cut short, and fails the runs that were left out.
func (f *fence) checkProof() error {
	d := f.device
	words, err := f.words(f.counter, 1)
	if err != nil {
		return err
	}
	if words[0] != f.count {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.broken = fmt.Errorf("%w: the system stopped the GPU's work, because it took too long, ran out of memory or faulted; "+
			"split a long kernel with RunSliced", driver.ErrDeviceLost)
		return d.broken
	}
	for _, t := range f.trials {
		if t.groups.stage != nil {
			if words, err = f.words(t.groups, 3); err != nil {
				return err
			} else if slices.Contains(words[:], 0) {
				continue
			}
		}
		switch words, err = f.words(t.witness, 1); {
		case err != nil:
			return err
		case words[0] != 0:
			t.pipeline.started.Store(true)
		default:
			t.command.Err = fmt.Errorf("%w: Metal did not run the kernel, as its groups need more registers or shared memory "+
				"than the GPU has for one; make the group smaller", driver.ErrLimit)
		}
	}
	return nil
}

func (f *fence) words(from place, n int) (words [3]uint32, err error) {
	var memory [12]byte
	err = f.device.gpu.ReadMapped(from.stage.id, from.offset, memory[:4*n])
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(memory[4*i:])
	}
	return words, translate(err)
}
