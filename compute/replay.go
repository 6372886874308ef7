package compute

import (
	"context"
	"reflect"

	"github.com/tandem-gpu/tandem/compute/internal/observe"
	"github.com/tandem-gpu/tandem/compute/internal/params"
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

func (replayer) Scratch(device any, like replay.Place, label string) (transfer.Span, error) {
	d := device.(*Device)
	m := observe.NewMemory(label, like.Element, wantsSite(label, true))
	m.Size = like.Size
	if err := d.allocator.Scratch(d.queue.Life(), m); err != nil {
		return transfer.Span{}, d.refused(err)
	}
	return d.transfers.Whole(m), nil
}

func (replayer) Bind(kernel any, args map[string]any) ([]params.Slot, error) {
	c, err := kernel.(*Kernel).Bind(args)
	if err != nil {
		return nil, err
	}
	return c.slots, nil
}

func (replayer) Launch(ctx context.Context, l *replay.Launch, buffers []transfer.Span, values []any, timed bool) (any, error) {
	k := l.Kernel.(*Kernel)
	c := k.borrowCall()
	defer k.giveBack(c)
	for i := range c.slots {
		if s, from := &c.slots[i], &l.Slots[i]; l.Places[i].Element != nil {
			s.Buffer = l.Places[i].In(buffers)
		} else {
			copy(s.Data, from.Data)
			copy(s.Given, from.Given)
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
