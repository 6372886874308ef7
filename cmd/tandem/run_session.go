package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"github.com/tandem-gpu/tandem/compute"
)

// chunkSize bounds the host memory that filling or reading a buffer takes.
const chunkSize = 4 << 20

// A session is a plan's kernels and memory on one device.
type session struct {
	selector string
	device   *compute.Device
	kernels  []*compute.Kernel // by stage, as are calls and slow
	calls    []*compute.Call
	slow     []bool // the last launch took long enough to be worth slicing
	memory   map[*variable]memory
}

// memory is a buffer or an image.
type memory struct {
	buffer *compute.Buffer[byte]
	image  *compute.Image
}

func (m memory) argument(sampler compute.Sampler) any {
	if m.image != nil {
		return m.image.With(sampler)
	}
	return m.buffer
}

// openSession opens a device and compiles the shaders.
func (p *plan) openSession(ctx context.Context, selector string, options []compute.OpenOption) (*session, error) {
	device, err := compute.Open(ctx, append(options, compute.Select(selector))...)
	if err != nil {
		return nil, err
	}
	s := &session{selector: device.Info().Selector(), device: device, memory: map[*variable]memory{}}
	for _, st := range p.stages {
		kernel, err := st.compile(ctx, device)
		if err != nil {
			s.close()
			return nil, err
		}
		s.kernels, s.slow = append(s.kernels, kernel), append(s.slow, true)
	}
	return s, nil
}

func (s *session) close() {
	_ = s.device.Close() // Every result has been read, or given up.
}

// load makes the variables and binds each shader's arguments.
func (s *session) load(p *plan) (err error) {
	for _, v := range p.variables {
		var m memory
		if v.resource.Kind.IsBlock() {
			m.buffer, err = s.newBuffer(p.ctx, v)
		} else {
			m.image, err = s.newImage(v)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
		s.memory[v] = m
	}
	for i, st := range p.stages {
		args := maps.Clone(st.uniforms)
		for r, arg := range st.bound {
			args[arg.name] = s.memory[arg.variable].argument(st.samplers[r])
		}
		call, err := s.kernels[i].Bind(args)
		if err != nil {
			return err
		}
		s.calls = append(s.calls, call)
	}
	return nil
}

func (s *session) newBuffer(ctx context.Context, v *variable) (*compute.Buffer[byte], error) {
	buffer, err := compute.Alloc[byte](s.device, v.size, compute.Label(v.name))
	if err != nil {
		return nil, err
	}
	for _, piece := range v.pieces {
		size := min(int(piece.Size()), v.size-piece.offset) // Only padding can lie past the end.
		chunk := make([]byte, min(size, chunkSize))
		for at := 0; at < size; at += len(chunk) {
			chunk = chunk[:min(len(chunk), size-at)]
			if n, err := piece.ReadAt(chunk, int64(at)); n < len(chunk) {
				return nil, fmt.Errorf("reading its input: %w", err)
			}
			if err := cmp.Or(ctx.Err(), buffer.Write(piece.offset+at, chunk)); err != nil {
				return nil, err
			}
		}
	}
	return buffer, nil
}

func (s *session) newImage(v *variable) (*compute.Image, error) {
	spec := compute.ImageSpec{
		Kind: v.kind, Format: v.image.format.Format,
		Width: v.image.size[0], Height: v.image.size[1], Depth: v.image.size[2],
	}
	if spec.Kind == compute.Image1DArray && spec.Depth == 1 { // Its layers are a picture's rows.
		spec.Height, spec.Depth = 1, spec.Height
	}
	image, err := compute.NewImage(s.device, spec, compute.Label(v.name))
	switch {
	case err != nil:
	case v.picture != nil:
		err = image.WritePicture(v.picture)
	case v.texels != nil:
		err = compute.WriteTexels(image, v.texels)
	}
	return image, err
}

// sliceAbove is the time past which a launch is cut into slices. A shorter one is
// queued whole and not waited for, which keeps many small steps fast.
const sliceAbove = 100 * time.Millisecond

// step runs each shader once, and makes the swaps. It passes progress the share
// of the step that is done.
func (s *session) step(ctx context.Context, p *plan, progress func(float64)) (err error) {
	for i, st := range p.stages {
		grid := compute.Count(st.size[0], st.size[1], st.size[2])
		if st.groups {
			grid = compute.Groups(st.size[0], st.size[1], st.size[2])
		}
		// A race between two slices would go unseen, and printed lines would lose their order.
		if s.slow[i] && !p.checked() && !p.debug {
			start := time.Now()
			err = s.calls[i].RunSliced(ctx, grid, func(done, total int64) {
				progress((float64(i) + float64(done)/float64(max(total, 1))) / float64(len(p.stages)))
			})
			s.slow[i] = time.Since(start) > sliceAbove
		} else {
			err = s.calls[i].Launch(grid)
		}
		if errors.Is(err, compute.ErrBind) && strings.Contains(err.Error(), "no value for") {
			return fmt.Errorf("%w\ngive a uniform with --set NAME=VALUE", err)
		}
		if err != nil {
			return err
		}
	}
	return s.swap(p)
}

func (s *session) swap(p *plan) error {
	for _, pair := range p.exchanges {
		s.memory[pair[0]], s.memory[pair[1]] = s.memory[pair[1]], s.memory[pair[0]]
		for i, st := range p.stages {
			for r, arg := range st.bound {
				if arg.variable != pair[0] && arg.variable != pair[1] {
					continue
				}
				if err := s.calls[i].Set(arg.name, s.memory[arg.variable].argument(st.samplers[r])); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// read fills dst from an offset in a variable. Padding past its end reads as zeros.
func (s *session) read(ctx context.Context, v *variable, offset int, dst []byte) error {
	m := s.memory[v]
	if m.image != nil {
		texels, err := compute.ReadTexels[byte](ctx, m.image)
		if err == nil {
			copy(dst, texels[offset:])
		}
		return err
	}
	n := max(min(len(dst), v.size-offset), 0)
	clear(dst[n:])
	return m.buffer.Read(ctx, min(offset, v.size), dst[:n])
}

// stream writes length bytes of a variable to w, a chunk at a time.
func (s *session) stream(ctx context.Context, w io.Writer, v *variable, offset, length int) error {
	size := min(length, chunkSize)
	if s.memory[v].image != nil {
		size = length
	}
	chunk := make([]byte, size)
	for end := offset + length; offset < end; offset += len(chunk) {
		chunk = chunk[:min(len(chunk), end-offset)]
		if err := s.read(ctx, v, offset, chunk); err != nil {
			return err
		}
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}
