package engine

import (
	"context"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/internal/backend/staging"
)

// stage is a buffer that the host can map, in one direction. It stays mapped
// between uses, so that unmapping travels with the next list of commands.
type stage struct {
	device *Device
	id     binding.ID
	mode   binding.BufferUsage // MapRead or MapWrite
	size   int

	used     int            // the bytes to map
	mapped   bool           // a Map has been sent and no Unmap since
	result   binding.Result // of that Map, unless a fence has it
	suspect  bool           // its last use failed, so its state is not known
	unpooled bool
}

func (d *Device) newPool(limit int, mode binding.BufferUsage) *staging.Pool[*stage] {
	return staging.NewPool(limit, func(size int) (*stage, error) { return d.newStage(mode, size) })
}

func (d *Device) newStage(mode binding.BufferUsage, size int) (*stage, error) {
	s := &stage{device: d, mode: mode, size: size}
	var err error
	if s.id, err = d.newBuffer(s.usage(), int64(size)); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *stage) usage() binding.BufferUsage {
	if s.mode == binding.MapRead {
		return binding.MapRead | binding.CopyDst
	}
	return binding.MapWrite | binding.CopySrc
}

// reclaim adds the commands that give the buffer back to the GPU. No Map may be
// pending: wgpu would let the abandoned one complete the next one too early.
func (s *stage) reclaim(c *binding.Commands) {
	switch {
	case s.suspect || s.result.Err() != nil:
		c.Release(s.id)
		c.NewBuffer(s.id, s.usage(), int64(s.size))
	case s.mapped:
		c.Unmap(s.id)
	}
	s.result.Reset()
	s.used, s.mapped, s.suspect = 0, false, false
}

func (s *stage) startMap(c *binding.Commands) {
	c.Map(s.id, s.mode, s.used)
	s.mapped = true
}

// cycle has the GPU make a copy to or from the buffer, and starts to map its
// first size bytes. With no copy it only maps.
func (s *stage) cycle(size int, encode func(*binding.Commands)) error {
	var c binding.Commands
	s.reclaim(&c)
	if encode != nil {
		encode(&c)
		c.Submit()
	}
	s.used = size
	s.startMap(&c)
	s.device.gpu.Run(&c, nil, &s.result)
	return translate(s.result.Err())
}

// settle waits until no Map is pending, whatever its outcome.
func (s *stage) settle(ctx context.Context) error {
	err := s.device.wait(ctx, &s.result)
	if ready, _ := s.result.Ready(); !ready {
		return err
	}
	return s.device.check()
}

func (s *stage) Size() int { return s.size }

func (s *stage) Ready() bool { return s.settle(ended) == nil }

func (s *stage) Map(ctx context.Context) ([]byte, error) {
	if s.mode == binding.MapWrite {
		if err := s.settle(ctx); err != nil {
			return nil, err
		}
		if !s.mapped || s.result.Err() != nil {
			if err := s.cycle(s.size, nil); err != nil {
				return nil, err
			}
		}
	}
	if err := s.device.wait(ctx, &s.result); err != nil {
		return nil, err
	}
	memory, err := s.device.gpu.Mapped(s.id, s.used)
	return memory, translate(err)
}

func (s *stage) Free() { s.device.release(s.id) }
