package compute

import "slices"

// damage says which parts of a memory do not hold what they should. The parts are
// an image's mip levels, a bit for each; a buffer is one whole.
type damage struct {
	cause   error
	failed  uint32
	mending uint32 // failed, and now being replaced in several steps
}

// atLevel narrows an access to one level of an image.
func atLevel(level int) access { return access(level+1) * oneLevel }

func (a access) parts() uint32 {
	if a < oneLevel {
		return ^uint32(0)
	}
	return 1 << (a/oneLevel - 1)
}

// met returns the failure that an access takes up. The steps of a replacement read
// what they merge into, so what is being mended fails only a step that does not write it.
func (d *damage) met(a access) error {
	parts := d.failed
	if a&writes == 0 {
		parts |= d.mending
	}
	if a&reads == 0 || parts&a.parts() == 0 {
		return nil
	}
	return d.cause
}

// note takes the outcome of an access.
func (d *damage) note(a access, err error) {
	switch parts := a.parts(); {
	case err != nil && a&writes != 0:
		d.cause, d.failed = err, d.failed|parts
	case a&replaces != 0:
		d.failed, d.mending = d.failed&^parts, d.mending&^parts
	case a&beginsReplacing != 0:
		d.failed, d.mending = d.failed&^parts, d.mending|d.failed&parts
	case a&endsReplacing != 0:
		d.mending &^= parts
	}
}

// inSteps calls steps, which makes a write of m in several, after a check that the
// sources are open. If the steps are not all queued, reads of m report that.
func (m *memory) inSteps(a access, steps func() error, sources ...use) error {
	d, first := m.device, a
	if a&replaces != 0 {
		first = a&^replaces | beginsReplacing
	}
	if err := d.queue(nil, "", append(sources, use{m, first})...); err != nil {
		return err
	}
	err := steps()
	if level := a / oneLevel * oneLevel; err != nil {
		d.endSteps(classify(ErrRun, "a write to "+m.String()+" was left unfinished", err), use{m, writes | level})
	} else if a&replaces != 0 {
		d.endSteps(nil, use{m, endsReplacing | level})
	}
	return err
}

// endSteps records the outcome of the steps before it. It needs no room, as they
// have waited for that.
func (d *Device) endSteps(err error, uses ...use) {
	d.mu.Lock()
	if d.Err() == nil && slices.ContainsFunc(uses, func(u use) bool { return !u.memory.closed }) {
		d.open.add(nil, "", nil, uses...).err = err
	}
	d.commit()
}
