package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/tandem-gpu/tandem/compute"
)

// chunkSize bounds the host memory that filling or reading a buffer takes.
const chunkSize = 4 << 20

// A session is a job's kernels and memory on one device.
type session struct {
	job     *Runner
	device  *compute.Device
	kernels []*compute.Kernel // by stage, as are calls and slow
	calls   []*compute.Call
	slow    []bool // the last launch took long enough to be worth slicing
	memory  map[*variable]memory
	steps   int // that have begun
}

func (s *session) String() string { return s.device.Info().Selector() }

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

// openSession adds a session, with the shaders compiled.
func (r *Runner) openSession(ctx context.Context, selector string) error {
	options := []compute.OpenOption{compute.Select(selector)}
	if r.Debug != nil {
		options = append(options, compute.Debug(func(report compute.Report) { fmt.Fprint(r.Debug, report.Output()) }))
	}
	device, err := r.openDevice(ctx, options)
	if err != nil {
		return err
	}
	s := &session{job: r, device: device, memory: map[*variable]memory{}}
	for _, st := range r.stages {
		kernel, err := st.Compile(ctx, device)
		if err != nil {
			_ = device.Close() // It has done no work.
			return err
		}
		// Slices would hide a race between two of them, and put printed lines out of order.
		s.kernels, s.slow = append(s.kernels, kernel), append(s.slow, r.Debug == nil)
	}
	r.sessions = append(r.sessions, s)
	return nil
}

// load makes the variables and binds each shader's arguments.
func (s *session) load(ctx context.Context) (err error) {
	if s.job.Capture != nil {
		return s.restore(ctx)
	}
	for _, v := range s.job.variables {
		var m memory
		if v.resource.Kind.IsBlock() {
			m.buffer, err = s.newBuffer(ctx, v)
		} else {
			m.image, err = s.newImage(v)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
		s.memory[v] = m
	}
	for i, st := range s.job.stages {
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
	buffer, err := compute.Alloc[byte](s.device, v.size, compute.Label(s.job.label(v)))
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
		Kind: v.kind, Format: v.image.Format.Format,
		Width: v.image.Size[0], Height: v.image.Size[1], Depth: v.image.Size[2],
	}
	if spec.Kind == compute.Image1DArray && spec.Depth == 1 { // Its layers are a picture's rows.
		spec.Height, spec.Depth = 1, spec.Height
	}
	image, err := compute.NewImage(s.device, spec, compute.Label(s.job.label(v)))
	switch {
	case err != nil:
	case v.picture != nil:
		err = image.WritePicture(v.picture)
	case v.texels != nil:
		err = compute.WriteTexels(image, v.texels)
	}
	return image, err
}

// noticeable is the time past which a launch is cut into slices, and steps are waited
// for. Less is queued whole, which keeps many small steps fast.
const noticeable = 100 * time.Millisecond

// step runs each shader once, and makes the swaps. It passes progress the share
// of the step that is done.
func (s *session) step(ctx context.Context, progress func(float64)) error {
	s.steps++
	for i := range s.job.stages {
		if err := s.traced(ctx, i, func(ctx context.Context) error { return s.launch(ctx, i, progress) }); err != nil {
			return err
		}
	}
	return s.swap()
}

func (s *session) launch(ctx context.Context, i int, progress func(float64)) error {
	grid := s.job.stages[i].Grid
	if !s.slow[i] {
		return s.calls[i].Launch(grid)
	}
	// The quickest slice stands for the round trip, which a whole launch pays only once.
	start := time.Now()
	last, trip, trips := start, time.Hour, time.Duration(0)
	err := s.calls[i].RunSliced(ctx, grid, func(done, total int64) {
		last, trip, trips = time.Now(), min(trip, time.Since(last), noticeable/4), trips+1
		progress((float64(i) + float64(done)/float64(max(total, 1))) / float64(len(s.job.stages)))
	})
	s.slow[i] = time.Since(start)-(trips-1)*trip > noticeable
	return err
}

// label names the memory that a variable starts with by the variable that has it after the last step's swaps.
func (r *Runner) label(v *variable) string {
	var path []*variable // who has it after each step, until it is back
	for at := v; len(path) == 0 || at != v; {
		path = append(path, at)
		for _, pair := range r.exchanges {
			if i := slices.Index(pair[:], at); i >= 0 {
				at = pair[1-i]
			}
		}
	}
	if last := path[r.Steps%len(path)]; last != v {
		return last.name + " (began as " + v.name + ")"
	}
	return v.name
}

func (s *session) swap() error {
	for _, pair := range s.job.exchanges {
		s.memory[pair[0]], s.memory[pair[1]] = s.memory[pair[1]], s.memory[pair[0]]
		for i, st := range s.job.stages {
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
