package observe

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// ID implements inspect.Device, as do the other exported methods in this file.
func (d *Device) ID() inspect.ID { return d.id }

func (d *Device) Snapshot() inspect.Snapshot {
	info := d.on.Info
	s := inspect.Snapshot{ID: d.id, Name: info.Name, Backend: info.Backend, Type: info.Type.String(), Timer: info.Timers, Finished: d.finished.Load(), Properties: Properties(info), Counters: d.Counters()}
	if s.Counters.Lost {
		s.Lost = d.on.Queue.Err().Error()
	}
	d.mu.Lock()
	kernels := slices.Collect(maps.Values(d.kernels))
	s.Errors = slices.Clone(d.errors)
	d.mu.Unlock()
	s.Resources, s.HiddenResources = listed(d.on.Allocator.List(), d.resource, func(m *alloc.Memory) (inspect.ID, uint64) { return idOf(m), uint64(m.Bytes()) })
	s.Kernels, s.HiddenKernels = listed(kernels, d.describe, func(k *Kernel) (inspect.ID, uint64) { return k.id, d.on.Queue.Count(&k.Runs) })
	return s
}

// listed describes the MaxListed items of most weight, in the order of their ids, and says how many it left out.
func listed[T, D any](items []T, describe func(T) D, rank func(T) (id inspect.ID, weight uint64)) (list []D, left int) {
	type entry struct {
		item   T
		id     inspect.ID
		weight uint64
	}
	entries := make([]entry, len(items))
	for i, item := range items {
		id, weight := rank(item)
		entries[i] = entry{item, id, weight}
	}
	if left = max(0, len(items)-inspect.MaxListed); left > 0 {
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.id, b.id)) })
		entries = entries[:inspect.MaxListed]
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	for _, e := range entries {
		list = append(list, describe(e.item))
	}
	return list, left
}

// recordOf returns a memory's record, which is empty for one of the kit's own.
func recordOf(m *alloc.Memory) *record {
	if r, ok := m.Note.(*record); ok {
		return r
	}
	return new(record)
}

func idOf(m *alloc.Memory) inspect.ID { return recordOf(m).id }

func (d *Device) resource(m *alloc.Memory) inspect.Resource {
	r := recordOf(m)
	described := inspect.Resource{ID: r.id, Label: Clip(m.Label, maxNameBytes), Type: string(m.Desc.Format), Size: m.Bytes(), Extent: m.Desc.Size, Site: r.stack.Site()}
	if r.element != nil {
		described.Type = Clip(r.element.Type.String(), maxNameBytes)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if k := r.writer; k != nil {
		described.Writer, described.WriterName = k.id, k.name
	}
	if r.array.holds(described.Size) {
		described.Type, described.Shape = Clip(r.array.element.Type.String(), maxNameBytes), r.array.lengths
	} else if r.block != nil && r.element != nil && r.element.Type.Kind() == reflect.Uint8 {
		if described.Type = members(r.block); len(r.block.Layout.Members) == 1 {
			described.Type = Clip(r.block.Layout.Members[0].Type.String(), maxNameBytes)
		}
	}
	return described
}

func (d *Device) describe(k *Kernel) inspect.Kernel {
	s := inspect.Kernel{
		ID: k.id, Name: k.name, Site: k.stack.Site(), CompileTime: time.Duration(k.compileTime),
		Warnings: len(k.Warnings()), CacheHits: k.Hits.Load(), Runs: d.on.Queue.Count(&k.Runs),
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	s.TimedRuns, s.Total, s.Median, s.P99 = k.times.Count, k.times.Total, k.times.Quantile(0.5), k.times.Quantile(0.99)
	s.Armed, s.Capture, s.Launches = k.armed && !d.finished.Load(), k.capture, slices.Clone(k.launches)
	return s
}

func (d *Device) kernel(id inspect.ID) *Kernel {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.kernels[id]
}

func (d *Device) Code(kernel inspect.ID) (inspect.Code, error) {
	k := d.kernel(kernel)
	if k == nil {
		return inspect.Code{}, inspect.ErrGone
	}
	code := inspect.Code{Source: k.Source, GroupSize: k.Program.Module.LocalSize}
	for _, file := range k.Program.Module.Files.Files {
		if k.Includes[file.Name] != nil {
			code.Source += "\n// Included: " + file.Name + "\n" + file.Text
		}
	}
	if generated := k.Built.Code(); generated != nil {
		code.Generated, code.Language = generated.Text, strings.ToUpper(generated.Language)
	}
	for _, warning := range k.Warnings() {
		code.Warnings = append(code.Warnings, warning.String())
	}
	for i := range k.Program.Resources {
		code.Bindings = append(code.Bindings, bindingsOf(&k.Program.Resources[i])...)
	}
	return code, nil
}

// kindNames are GLSL's words for the kinds of resource.
var kindNames = [...]string{
	resource.Storage: "buffer", resource.Uniform: "uniform block", resource.Push: "push constants", resource.Loose: "uniform",
	resource.Counters: "atomic counters", resource.Image: "image", resource.Combined: "sampler", resource.Texture: "texture", resource.Sampler: "sampler",
}

// bindingsOf has an entry for each plain uniform, and one for anything else.
func bindingsOf(r *resource.Resource) (list []inspect.Binding) {
	b := inspect.Binding{Name: r.Name, Kind: kindNames[r.Kind], Slot: r.Address(), Type: r.Type.String()}
	if b.Access = [...]string{"read", "read", "write", "read and write"}[params.Access(r)]; !r.Used {
		b.Access = "unused"
	}
	if r.Kind == resource.Loose {
		for _, m := range r.Layout.Members {
			b.Name, b.Type = m.Name, m.Type.String()
			list = append(list, b)
		}
		return list
	}
	if r.Layout != nil {
		b.Type = members(r)
	} else if r.Format != "" {
		b.Type = string(r.Format) + " " + b.Type
	}
	return []inspect.Binding{b}
}

// members lists a block's members with their types.
func members(block *resource.Resource) string {
	var list []string
	for _, m := range block.Layout.Members {
		list = append(list, m.Type.String()+" "+m.Name)
	}
	return Clip(strings.Join(list, "; "), maxNameBytes)
}

// memory finds a user's buffer or image, or a capture's copy of one.
func (d *Device) memory(id inspect.ID) (m *alloc.Memory, size int64) {
	all := d.on.Allocator.List()
	d.mu.Lock()
	for _, k := range d.kernels {
		all = append(all, k.copies...)
	}
	d.mu.Unlock()
	i := slices.IndexFunc(all, func(m *alloc.Memory) bool { return idOf(m) == id })
	if i < 0 {
		return nil, 0
	}
	if m = all[i]; m.Image != nil { // only its first level shows
		return m, m.TexelBytes(m.Desc.Size)
	}
	return m, m.Bytes()
}

func (d *Device) Layout(id inspect.ID) (inspect.Layout, error) {
	m, size := d.memory(id)
	if m == nil {
		return inspect.Layout{}, inspect.ErrGone
	}
	l, r := inspect.Layout{Size: size, Extent: m.Desc.Size}, recordOf(m)
	d.mu.Lock()
	block, offset, array := r.block, r.boundAt, r.array
	d.mu.Unlock()
	switch {
	case m.Image != nil:
		l.Origin, l.Tables = string(m.Desc.Format)+" texels", Texels(m.Desc.Format, size/m.TexelBytes([3]int{1, 1, 1}))
	case array.holds(size):
		l.Origin, l.Tables, l.Shape = "an array of "+array.element.Type.String(), Go(array.element.Type, size), array.lengths
	case block != nil:
		l.Origin, l.Tables = "the GLSL block "+block.Name, Block(block.Layout, offset, size)
	default:
		l.Origin, l.Tables = "the Go type "+r.element.Type.String(), Go(r.element.Type, size)
	}
	return l, nil
}

// Read goes through the queue like any other read, but leaves no mark.
func (d *Device) Read(ctx context.Context, id inspect.ID, offset int64, dst []byte) (err error) {
	switch m, size := d.memory(id); {
	case m == nil:
		return inspect.ErrGone
	case offset < 0 || int64(len(dst)) > size-offset:
		return fault.Errorf(fault.ErrInvalid, "%d bytes from %d on do not lie within %v, which has %d", len(dst), offset, m, size)
	case m.Image != nil:
		err = readTexels(ctx, d.on.Level(m, 0).Unseen(), offset, dst)
	default:
		err = d.on.Whole(m).Unseen().Cut(offset, int64(len(dst))).Read(ctx, dst)
	}
	if errors.Is(err, fault.ErrClosed) {
		return inspect.ErrGone
	}
	return err
}

// readTexels fills dst from the rows of a level that it touches, a layer at a time.
func readTexels(ctx context.Context, box *transfer.Texels, offset int64, dst []byte) error {
	bytes, height := box.Memory.TexelBytes([3]int{box.Size[0], 1, 1}), int64(box.Size[1])
	for len(dst) > 0 {
		row, skip := offset/bytes, offset%bytes
		box.Origin = [3]int{0, int(row % height), int(row / height)}
		box.Size[1], box.Size[2] = int(min((skip+int64(len(dst))+bytes-1)/bytes, height-row%height)), 1
		rows, err := box.Read(ctx)
		if err != nil {
			return err
		}
		n := copy(dst, rows[skip:])
		dst, offset = dst[n:], offset+int64(n)
	}
	return nil
}
