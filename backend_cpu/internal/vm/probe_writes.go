package vm

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// writeProbes tell an Onlooker what is written in buffers and images.
type writeProbes struct {
	noProbes
	Onlooker
	c    *compiler
	data [16]byte
}

// each emits a call of f for each active lane that is looked at.
func (o *writeProbes) each(f func(w *wave, l lane)) {
	if o.Tape == nil {
		o.c.emit(func(w *wave) {
			for _, l := range w.active {
				f(w, l)
			}
		})
		return
	}
	o.c.emit(func(w *wave) {
		if _, active := slices.BinarySearch(w.active, lane(o.Index)); active && !o.Tape.Full() {
			f(w, lane(o.Index))
		}
	})
}

// scalar tells of the scalar that a lane has stored through t, unless that was out of range.
func (o *writeProbes) scalar(w *wave, l lane, t *transfer, write Write, bits uint64) {
	address := w.get(t.address, l)
	if rest := t.at(w, address); rest != nil {
		write.Index, write.Resource, write.Data = int(l), t.region+int(address>>regionShift), o.data[:t.size]
		write.Offset = len(w.memory[write.Resource]) - len(rest)
		poke(write.Data, t.size, bits)
		o.Wrote(write)
	}
}

func (o *writeProbes) stored(by tree.Expr, p place, value []reg) {
	if p.space != tree.Storage || o.Wrote == nil {
		return
	}
	var transfers []*transfer
	for i, s := range o.c.cells(p) {
		transfers = append(transfers, o.c.transfer(p, s, value[i]))
	}
	write := Write{At: by.Pos()}
	o.each(func(w *wave, l lane) {
		for _, t := range transfers {
			o.scalar(w, l, t, write, w.get(t.value, l))
		}
	})
}

// outcome returns what a lane's atomic function left, and whether it stored that.
func (u update) outcome(w *wave, l lane, old, x, y reg) (bits uint64, stored bool) {
	bits = w.get(old, l)
	if u.next == nil || u.operands == 2 && bits != w.get(x, l) { // a load, or a comparison that failed
		return bits, false
	}
	return u.next(bits, w.get(x, l), w.get(y, l)), true
}

func (o *writeProbes) updated(e *tree.Builtin, p place, u update, old, x, y reg) {
	if p.space != tree.Storage || o.Wrote == nil {
		return
	}
	t := o.c.transfer(p, o.c.cells(p)[0], old)
	o.each(func(w *wave, l lane) {
		if bits, stored := u.outcome(w, l, old, x, y); stored {
			o.scalar(w, l, t, Write{At: e.At, Atomic: true}, bits)
		}
	})
}

// texelValue returns the function that gives the value that a lane's call left in a
// texel, and whether it stored that. It returns nil if the call only reads.
func (o *writeProbes) texelValue(e *tree.Builtin, r *texelRef, args [][]reg, result []reg) func(*wave, lane) (texel.Value, bool) {
	switch {
	case e.Fn == tree.FnImageStore:
		return func(w *wave, l lane) (v texel.Value, _ bool) {
			for i, channel := range args[0] {
				v[i] = uint32(w.get(channel, l))
			}
			return v, true
		}
	case e.IsAtomic():
		u := o.c.update(e.Fn.Action(), r.t.Kind)
		args, result = append(args, []reg{0}, []reg{0}), append(result, 0) // a store has no result, and needs no old value
		return func(w *wave, l lane) (texel.Value, bool) {
			bits, stored := u.outcome(w, l, result[0], args[0][0], args[1][0])
			return texel.Value{uint32(bits)}, stored
		}
	}
	return nil
}

func (o *writeProbes) texel(e *tree.Builtin, r *texelRef, args [][]reg, result []reg) {
	value := o.texelValue(e, r, args, result)
	if value == nil || o.Wrote == nil {
		return
	}
	o.each(func(w *wave, l lane) {
		level, at := r.resolve(w, l)
		if v, stored := value(w, l); stored && level.Index(at) >= 0 {
			resource := int(w.get(r.handle, l)&ImageMask) - 1
			format := &w.Bindings[resource].Image.Format
			data := o.data[:format.Size()]
			texel.Encode(format, data, v)
			o.Wrote(Write{At: e.At, Index: int(l), Atomic: e.IsAtomic(), Resource: resource, Offset: level.Index(at) * len(data), Data: data})
		}
	})
}
