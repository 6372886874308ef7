package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/raw"
	"github.com/tandem-gpu/tandem/internal/textbook"
)

// A kernelRunner takes a textbook kernel's GLSL as it is.
type kernelRunner interface {
	memory
	// load compiles a kernel for the buffers A, U and C. run launches it so many times, and waits.
	load(k *textbook.Kernel, buffers [3]buffer) (run func(launches int) error, free func(), err error)
}

// fitted returns a kernel at the largest size that the session allows.
func (s *session) fitted(e textbook.Entry) textbook.Kernel {
	if s.quick {
		return e.Sized(e.Small)
	}
	k, limits := e.Sized(e.Full), s.device.Info().Limits
	for k.Size > e.Small && 4*int64(max(k.Floats, k.Words)) > limits.StorageBytes {
		k = e.Sized(k.Size / 2)
	}
	return k
}

// driverAlone returns the baseline for the kernels, or nil if the device has no driver.
func (s *session) driverAlone(ctx context.Context) (kernelRunner, error) {
	if direct, ok := s.direct.(kernelRunner); ok || s.device.Info().Interprets {
		return direct, nil
	}
	if s.bare == nil {
		opened, err := openBare(ctx, s.device.Info())
		if err != nil {
			return nil, err
		}
		s.bare = opened
	}
	return s.bare, nil
}

func textbookWork(e textbook.Entry) work {
	return work{"textbook " + e.Name, func(ctx context.Context, s *session) (Row, error) {
		k := s.fitted(e)
		a, u := k.Inputs()
		book := &bookTrial{kernel: &k, data: [3][]byte{raw.Bytes(a), raw.Bytes(u), make([]byte, 4*k.Floats)}, want: k.Want(a, u)}
		defer book.close()
		if err := book.export(s.export); err != nil {
			return Row{}, err
		}
		if err := book.add(s.kit); err != nil {
			return Row{}, err
		}
		var directWrong bool
		direct, err := s.driverAlone(ctx)
		if err != nil {
			return Row{}, fmt.Errorf("opening the driver alone: %w", err)
		}
		if direct != nil && k.Groups[0] <= s.device.Info().Limits.Groups[0] { // as it does not split a launch
			// A driver may miscompile what Tandem has not rewritten. That is no fault of Tandem's, but leaves nothing to compare with.
			err := book.add(direct)
			if directWrong = errors.Is(err, errWrong); err != nil && !directWrong {
				return Row{}, fmt.Errorf("on the driver alone: %w", err)
			}
		}
		calls, err := s.callsFor(ctx, book.runs[0])
		if err != nil {
			return Row{}, err
		}
		took, err := measureInTurns(ctx, s.warmUp(), calls, book.runs...)
		if err != nil {
			return Row{}, err
		}
		took = append(took, 0) // for a baseline that is missing
		row := microseconds(calls, sample{median: took[0]}, sample{median: took[1]})
		row.Problem = &Problem{Kind: "textbook " + e.Name, Shape: []int{k.Size}, Calls: calls, Seconds: took[0].Seconds() / float64(calls)}
		row.DirectWrong, row.resized = directWrong, k.Size != e.Full
		return row, nil
	}}
}

// A bookTrial is a textbook kernel, loaded on one subject or more.
type bookTrial struct {
	kernel *textbook.Kernel
	data   [3][]byte // of A, U and C
	want   []float32
	runs   []func(launches int) error
	frees  []func()
}

func (b *bookTrial) close() {
	for _, free := range b.frees {
		free()
	}
}

// add loads the kernel on a subject, and keeps its run if the result there is right.
func (b *bookTrial) add(s kernelRunner) (err error) {
	var buffers [3]buffer
	for i, data := range b.data {
		if buffers[i], err = s.newBuffer(len(data)); err != nil {
			return err
		}
		b.frees = append(b.frees, buffers[i].free)
		if err := s.write(buffers[i], data); err != nil {
			return err
		}
	}
	run, free, err := s.load(b.kernel, buffers)
	if err != nil {
		return err
	}
	b.frees = append(b.frees, free)
	got := make([]float32, len(b.want))
	if err := all(func() error { return run(1) }, func() error { return s.read(buffers[2], raw.Bytes(got)) }); err != nil {
		return err
	}
	if err := b.kernel.Check(got, b.want); err != nil {
		return fmt.Errorf("%w: %w", errWrong, err)
	}
	b.runs = append(b.runs, run)
	return nil
}

// export writes the kernel's text and plain Go's result to a folder, if there is one.
func (b *bookTrial) export(folder string) error {
	if folder == "" {
		return nil
	}
	k := b.kernel
	name := filepath.Join(folder, fmt.Sprintf("%s-%d", k.Name, k.Size))
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(name+".k", []byte(k.Text), 0o666), os.WriteFile(name+".f32", raw.Bytes(b.want[:k.Written]), 0o666))
}

// measureInTurns is measure for rivals, which each make so many launches. They take turns, so that a change in the device's clocks falls on all.
func measureInTurns(ctx context.Context, warmUp time.Duration, launches int, runs ...func(launches int) error) ([]time.Duration, error) {
	if err := warm(ctx, warmUp, func() error { return runs[0](launches) }); err != nil {
		return nil, err
	}
	times := make([][]time.Duration, len(runs))
	for range calls {
		for i, run := range runs {
			start := time.Now()
			if err := all(ctx.Err, func() error { return run(launches) }); err != nil {
				return nil, err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	var medians []time.Duration
	for _, list := range times {
		medians = append(medians, medianAfterFirst(list))
	}
	return medians, nil
}

func (k *kit) load(book *textbook.Kernel, buffers [3]buffer) (run func(int) error, free func(), err error) {
	kernel, err := k.device.Compile(k.ctx, book.Source(), compute.Name(book.Name))
	if err != nil {
		return nil, nil, err
	}
	args := compute.Args{"A": bytesIn(buffers[0]), "U": bytesIn(buffers[1]), "C": bytesIn(buffers[2])}
	return func(launches int) error {
		for range launches {
			if err := kernel.RunGroups(book.Groups[0], book.Groups[1], 1, args); err != nil {
				return err
			}
		}
		return k.device.Wait(k.ctx)
	}, func() { _ = kernel.Close() }, nil
}
