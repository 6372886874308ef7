package staging

import (
	"context"
	"runtime"
	"sync"
)

// A Move queues the device's copy of size bytes between the start of b and the
// place offset bytes into the transfer, and makes sure that it will start. A
// later b.Map waits for that copy.
type Move[B Buffer] func(b B, offset, size int) error

// Upload sends src to the device chunk by chunk, filling one buffer while the
// device drains the ones before. It returns once the last chunk is queued, and
// does not use src afterwards. Every chunk but the last is a multiple of 1 MiB.
func (p *Pool[B]) Upload(ctx context.Context, src []byte, send Move[B]) error {
	chunk := chunkSize(len(src))
	for offset := 0; offset < len(src); offset += chunk {
		b, err := p.Get(ctx, chunk)
		if err != nil {
			return err
		}
		part := src[offset:min(offset+chunk, len(src))]
		mapped, err := b.Map(ctx)
		if err == nil {
			Copy(mapped, part)
			err = send(b, offset, len(part))
		}
		p.Put(b)
		if err != nil {
			return err
		}
	}
	return nil
}

// Download fills dst from the device chunk by chunk, emptying one buffer while
// the device fills the next ones. It does not use dst after it returns. Chunks
// are cut as in Upload. The caller keeps the source from changing meanwhile.
func (p *Pool[B]) Download(ctx context.Context, dst []byte, fetch Move[B]) error {
	var window [3]B // chunk i travels in window[i%3]
	chunk := chunkSize(len(dst))
	part := func(i int) []byte { return dst[i*chunk : min((i+1)*chunk, len(dst))] }
	started, finished := 0, 0
	defer func() {
		for ; finished < started; finished++ {
			p.Put(window[finished%len(window)])
		}
	}()
	for ; finished*chunk < len(dst); finished++ {
		for started*chunk < len(dst) && started-finished < len(window) {
			// Two downloads that each waited while holding a buffer could deadlock.
			b, ok, err := p.next(ctx, chunk, started == finished)
			if err != nil {
				return err
			}
			if !ok {
				break
			}
			i := started
			window[i%len(window)] = b
			started++
			if err := fetch(b, i*chunk, len(part(i))); err != nil {
				return err
			}
		}
		b := window[finished%len(window)]
		mapped, err := b.Map(ctx)
		if err != nil {
			return err
		}
		Copy(part(finished), mapped)
		p.Put(b)
	}
	return nil
}

func (p *Pool[B]) next(ctx context.Context, size int, wait bool) (B, bool, error) {
	if err := ctx.Err(); err != nil {
		var none B
		return none, false, err
	}
	if !wait {
		return p.TryGet(size)
	}
	b, err := p.Get(ctx, size)
	return b, err == nil, err
}

// chunkSize cuts a transfer into about four chunks, so that its two stages
// overlap, unless they would be too small to repay a submission each.
func chunkSize(total int) int {
	const minChunk = 4 << 20
	if total <= minChunk {
		return total
	}
	return min(max(roundUp(total/4), minChunk), MaxChunk)
}

// Copy is the built-in copy on several goroutines. One core moves far less
// than the bus carries, least of all into fresh pages, each of which faults.
func Copy(dst, src []byte) {
	const (
		minShare   = 512 << 10 // takes about as long as waking a core
		maxWorkers = 16        // together they about fill the bus
		page       = 4 << 10
	)
	n := min(len(dst), len(src))
	if n < 2*minShare {
		copy(dst, src)
		return
	}
	workers := min(n/minShare, runtime.GOMAXPROCS(0), maxWorkers)
	share := min((n/workers+page)&^(page-1), n)
	var wg sync.WaitGroup
	for start := share; start < n; start += share {
		end := min(start+share, n)
		wg.Go(func() { copy(dst[start:end], src[start:end]) })
	}
	copy(dst[:share], src)
	wg.Wait()
}
