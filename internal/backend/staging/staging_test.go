package staging

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
)

// lazyBuffer acts as the slowest device allowed: a queued copy happens only
// when someone waits for it.
type lazyBuffer struct {
	data   []byte
	queued []func()
}

func (b *lazyBuffer) Size() int   { return len(b.data) }
func (b *lazyBuffer) Ready() bool { return len(b.queued) == 0 }
func (b *lazyBuffer) Free()       { b.finish() }

func (b *lazyBuffer) Map(context.Context) ([]byte, error) {
	b.finish()
	return b.data, nil
}

func (b *lazyBuffer) finish() {
	for _, f := range b.queued {
		f()
	}
	b.queued = nil
}

func lazyPool(limit int) *Pool[*lazyBuffer] {
	return NewPool(limit, func(size int) (*lazyBuffer, error) {
		return &lazyBuffer{data: make([]byte, size)}, nil
	})
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(b)
	return b
}

func fetchFrom(device []byte) Move[*lazyBuffer] {
	return func(b *lazyBuffer, offset, size int) error {
		b.queued = append(b.queued, func() { copy(b.data, device[offset:offset+size]) })
		return nil
	}
}

func TestRoundTripStaysWithinTheLimit(t *testing.T) {
	for _, n := range []int{0, 1, 4097, 1<<20 + 3, 4 << 20, 4<<20 + 1, MaxChunk + 12345} {
		src, device, dst := noise(n), make([]byte, n), make([]byte, n)
		up, down := lazyPool(MaxChunk), lazyPool(MaxChunk)
		err := up.Upload(t.Context(), src, func(b *lazyBuffer, offset, size int) error {
			b.queued = append(b.queued, func() { copy(device[offset:], b.data[:size]) })
			return nil
		})
		held := up.Bytes()
		up.Close()
		if err = errors.Join(err, down.Download(t.Context(), dst, fetchFrom(device))); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(src, dst) {
			t.Errorf("%d bytes came back changed", n)
		}
		if held > MaxChunk || down.Bytes() > MaxChunk || up.Bytes() != 0 {
			t.Errorf("%d bytes: pools held %d and %d bytes, and %d after Close", n, held, down.Bytes(), up.Bytes())
		}
	}
}

func TestDownloadsShareAFullPool(t *testing.T) {
	device, p := noise(17<<20), lazyPool(MaxChunk)
	var wg sync.WaitGroup
	for i := range 6 {
		wg.Go(func() {
			dst := make([]byte, len(device)>>(i%2))
			if err := p.Download(t.Context(), dst, fetchFrom(device)); err != nil || !bytes.HasPrefix(device, dst) {
				t.Errorf("download %d is wrong; error: %v", i, err)
			}
		})
	}
	wg.Wait()
}

func TestFailedDownloadReturnsItsBuffers(t *testing.T) {
	p, broken := lazyPool(Limit), errors.New("broken")
	err := p.Download(t.Context(), make([]byte, 16<<20), func(_ *lazyBuffer, offset, _ int) error {
		if offset > 0 {
			return broken
		}
		return nil
	})
	if p.Close(); !errors.Is(err, broken) || p.Bytes() != 0 {
		t.Errorf("got %v with %d bytes still taken", err, p.Bytes())
	}
}

func TestWaiterWakes(t *testing.T) {
	for want, end := range map[error]func(*Pool[*lazyBuffer], *lazyBuffer, context.CancelFunc){
		nil:              func(p *Pool[*lazyBuffer], b *lazyBuffer, _ context.CancelFunc) { p.Put(b) },
		ErrClosed:        func(p *Pool[*lazyBuffer], _ *lazyBuffer, _ context.CancelFunc) { p.Close() },
		context.Canceled: func(_ *Pool[*lazyBuffer], _ *lazyBuffer, cancel context.CancelFunc) { cancel() },
	} {
		p := lazyPool(MaxChunk)
		ctx, cancel := context.WithCancel(t.Context())
		all, _ := p.Get(ctx, MaxChunk)
		if _, ok, _ := p.TryGet(1); ok {
			t.Fatal("a full pool gave a buffer")
		}
		go end(p, all, cancel)
		if _, err := p.Get(ctx, 1); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
