package compute

import (
	"cmp"
	"context"
	"reflect"

	"github.com/tandem-gpu/tandem/compute/internal/observe"
	"github.com/tandem-gpu/tandem/compute/internal/replay"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
)

// replayer is what package replay describes.
type replayer struct{}

func init() { replay.Kit = replayer{} }

func (replayer) Span(device, buffer any) transfer.Span {
	if s := spanIn(reflect.ValueOf(buffer)); s != nil && s.device == device {
		return s.now().Span
	}
	return transfer.Span{}
}

func (replayer) Hold(device, into any, s transfer.Span) {
	*spanIn(reflect.ValueOf(into)) = span{s, holder{device: device.(*Device), view: true}}
}

func (replayer) Scratch(device any, like replay.Place, label string) (transfer.Span, error) {
	d := device.(*Device)
	m := observe.NewMemory(label, like.Element, wantsSite(label, true))
	m.Size = like.Size
	if err := d.allocator.Scratch(d.queue.Life(), m); err != nil {
		return transfer.Span{}, d.refused(err)
	}
	s := d.transfers.Whole(m)
	s.Element = like.Element
	return s, nil
}

func (replayer) Bind(l *replay.Launch, args map[string]any, place func(transfer.Span) replay.Place) error {
	k := l.Kernel.(*Kernel)
	c := k.borrowCall()
	defer k.giveBack(c)
	if err := c.setAll(args); err != nil {
		return err
	}
	if err := cmp.Or(c.fillTwins(), c.checkComplete()); err != nil {
		return c.p.device.refused(err)
	}
	l.Buffers = make([]replay.Place, len(c.slots))
	for i := range c.slots {
		s := &c.slots[i]
		if l.Uniforms, l.Buffers[i].Buffer = append(l.Uniforms, s.Data...), -1; s.Buffer.Memory != nil {
			l.Buffers[i] = place(s.Buffer)
		}
	}
	return nil
}

func (replayer) Launch(ctx context.Context, l *replay.Launch, buffers []transfer.Span, values []any, timed bool) (any, error) {
	k := l.Kernel.(*Kernel)
	c, uniforms := k.borrowCall(), l.Uniforms
	defer k.giveBack(c)
	for i := range c.slots {
		s := &c.slots[i]
		if uniforms = uniforms[copy(s.Data, uniforms):]; l.Buffers[i].Buffer >= 0 {
			s.Buffer = l.Buffers[i].In(buffers)
		}
		for j := range s.Given {
			s.Given[j] = true
		}
	}
	for _, v := range l.Values {
		t, err := c.p.params.Find(v.Name)
		if err == nil {
			err = c.set(v.Name, t, values[v.Number])
		}
		if err != nil {
			return nil, err
		}
	}
	if c.announce(); timed {
		return c.Start(l.Grid.(Grid))
	}
	return nil, c.LaunchContext(ctx, l.Grid.(Grid))
}
