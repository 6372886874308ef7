package load

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
	"github.com/tandem-gpu/tandem/tests/internal/model"
)

// amount returns long under TANDEM_LONG, and else short.
func amount(short, long int) int {
	if os.Getenv("TANDEM_LONG") != "" {
		return long
	}
	return short
}

const goroutines = 16

// eachWorker runs work on many goroutines at once, each with a seed of its own.
func eachWorker(t *testing.T, world *model.World, work func(*model.Worker) error) {
	t.Helper()
	seed := expect.Must(strconv.ParseUint(cmp.Or(os.Getenv("TANDEM_SEED"), "1"), 10, 32))
	var all sync.WaitGroup
	for g := range uint64(goroutines) {
		all.Go(func() {
			if err := work(world.NewWorker(t.Context(), seed*goroutines+g)); err != nil {
				t.Errorf("TANDEM_SEED=%d, goroutine %d: %v", seed, g, err)
			}
		})
	}
	all.Wait()
}

// step makes one random call.
func step(w *model.Worker) error {
	defer runtime.Gosched() // WebAssembly has no preemption
	op := w.Pick()
	if err := op.Do(w); err != nil {
		return fmt.Errorf("%s: %w", op.Name, err)
	}
	return nil
}

func eachDevice(t *testing.T, test func(*testing.T, *compute.Device)) {
	t.Helper()
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			dev := backends.Open(t, selector, compute.NoDiskCache())
			t.Log(dev)
			test(t, dev)
		})
	}
}

func newWorld(t *testing.T, dev *compute.Device) *model.World {
	t.Helper()
	return expect.Must(model.NewWorld(t.Context(), dev, backends.Shared(t, "cpu")))
}

func TestRandomCallsMatchTheModel(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *compute.Device) {
		world := newWorld(t, dev)
		eachWorker(t, world, func(w *model.Worker) error {
			for range amount(300, 5000) {
				if err := step(w); err != nil {
					return err
				}
			}
			return errors.Join(w.Check(), w.Close())
		})
		expect.OK(t, errors.Join(world.Close(), dev.Wait(t.Context())))
		for tries := 0; dev.Memory().Bytes > 0; tries++ { // the dropped buffers
			if runtime.GC(); tries == 1000 {
				t.Fatalf("the device still holds %+v", dev.Memory())
			}
			time.Sleep(time.Millisecond)
		}
	})
}

func TestClosingTheDeviceAmidRandomCalls(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *compute.Device) {
		var steps atomic.Int64
		eachWorker(t, newWorld(t, dev), func(w *model.Worker) (err error) {
			for err == nil {
				if err = step(w); steps.Add(1) >= 40*goroutines {
					err = errors.Join(err, dev.Close())
				}
			}
			if err = errors.Join(err, w.Close()); errors.Is(err, compute.ErrClosed) && !errors.Is(err, model.ErrWrong) && dev.Err() != nil {
				return nil
			}
			return err
		})
	})
}
