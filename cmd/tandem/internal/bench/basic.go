package bench

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tandem-gpu/tandem/internal/raw"
)

// sizes says how large the basic work is.
type sizes struct {
	elements, launches int // of saxpy
	steps, roundTrips  int
	transferBytes      int
	warmUp             time.Duration // of the round trips, which are too light to raise the clocks soon
}

var (
	fullSizes  = sizes{elements: 1 << 26, launches: 100, steps: 20000, roundTrips: 1000, transferBytes: 1 << 30}
	quickSizes = sizes{elements: 1 << 18, launches: 2, steps: 200, roundTrips: 50, transferBytes: 16 << 20}
)

// A trial measures one kind of work on a subject and checks what it computed.
type trial func(ctx context.Context, s subject, size sizes) (sample, error)

// withBuffer calls f with a buffer that holds data.
func withBuffer(s subject, data []byte, f func(buffer) error) error {
	b, err := s.newBuffer(len(data))
	if err != nil {
		return err
	}
	defer b.free()
	if err := s.write(b, data); err != nil {
		return err
	}
	return f(b)
}

func trySaxpy(ctx context.Context, s subject, size sizes) (result sample, err error) {
	// The numbers are small multiples of 1/4, so every sum is exact.
	const a = 0.5
	x, y, random := make([]float32, size.elements), make([]float32, size.elements), rand.NewPCG(1, 2)
	for i := range x {
		bits := random.Uint64()
		x[i], y[i] = float32(bits%1024+1)/2, float32(bits>>54)
	}
	err = withBuffer(s, raw.Bytes(x), func(bx buffer) error {
		return withBuffer(s, raw.Bytes(y), func(by buffer) error {
			if result, err = measure(ctx, func() error { return s.saxpy(a, bx, by, len(x), size.launches) }); err != nil {
				return err
			}
			for i := range y {
				y[i] += a * x[i] * float32(calls*size.launches)
			}
			return expect(s, by, raw.Bytes(y))
		})
	})
	return result, err
}

func trySteps(ctx context.Context, s subject, size sizes) (result sample, err error) {
	err = withBuffer(s, stateAfter(0), func(state buffer) error {
		if result, err = measure(ctx, func() error { return s.steps(state, size.steps) }); err != nil {
			return err
		}
		return expect(s, state, stateAfter(size.steps))
	})
	return result, err
}

func tryRoundTrips(ctx context.Context, s subject, size sizes) (result sample, err error) {
	got := stateAfter(0)
	err = withBuffer(s, got, func(state buffer) error {
		trips := func() error { return s.roundTrips(state, size.roundTrips, got) }
		if err := all(func() error { return warm(ctx, size.warmUp, trips) }, func() error { return s.write(state, stateAfter(0)) }); err != nil {
			return err
		}
		if result, err = measure(ctx, trips); err != nil {
			return err
		}
		return compare(got, stateAfter(size.roundTrips))
	})
	return result, err
}

// stateAfter is stepSource in Go: the state once measure has repeated runs steps.
func stateAfter(runs int) (data []byte) {
	for i := range uint32(groupSize) {
		var state uint32
		for run := range calls * runs {
			state = state*31 + uint32(run%runs) + i
		}
		data = binary.LittleEndian.AppendUint32(data, state)
	}
	return data
}

func tryUpload(ctx context.Context, s subject, size sizes) (result sample, err error) {
	data := noise(size.transferBytes)
	b, err := s.newBuffer(len(data))
	if err != nil {
		return result, err
	}
	defer b.free()
	if result, err = measure(ctx, func() error { return s.write(b, data) }); err != nil {
		return result, err
	}
	return result, expect(s, b, data)
}

func tryDownload(ctx context.Context, s subject, size sizes) (result sample, err error) {
	data, got := noise(size.transferBytes), make([]byte, size.transferBytes)
	err = withBuffer(s, data, func(b buffer) error {
		if result, err = measure(ctx, func() error { return s.read(b, got) }); err != nil {
			return err
		}
		return compare(got, data)
	})
	return result, err
}

func noise(size int) []byte {
	data, random := make([]byte, size), rand.NewPCG(3, 4)
	for i := 0; i < size; i += 8 {
		binary.LittleEndian.PutUint64(data[i:], random.Uint64())
	}
	return data
}

// expect checks a buffer's contents.
func expect(s subject, b buffer, want []byte) error {
	got := make([]byte, len(want))
	if err := s.read(b, got); err != nil {
		return err
	}
	return compare(got, want)
}

var errWrong = errors.New("the result is wrong")

func compare(got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	i := 0
	for got[i] == want[i] {
		i++
	}
	return fmt.Errorf("%w: byte %d of %d is %#02x, not %#02x", errWrong, i, len(want), got[i], want[i])
}
