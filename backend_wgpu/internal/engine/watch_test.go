//go:build !js

package engine

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/shaders"
)

// careless is a device that leaves out dispatches without a word, as Metal does.
type careless struct {
	binding.Device
	skips  func(groups uint32) bool
	passes []int // how many dispatches each has had
}

func (d *careless) Run(c *binding.Commands, data []byte, r *binding.Result) {
	var sample binding.Commands
	sample.Dispatch([3]uint32{})
	sample.BeginTimedPass(0, 0)
	for words := c.Words(); len(words) > 0; words = words[1+words[0]>>8:] {
		switch words[0] {
		case sample.Words()[0]:
			if d.passes[len(d.passes)-1]++; d.skips != nil && d.skips(words[1]) {
				words[1] = 0
			}
		case sample.Words()[4]:
			d.passes = append(d.passes, 0)
		}
	}
	d.Device.Run(c, data, r)
}

// likeMetal opens a device with Metal's workarounds, and returns a run of two groups on it.
func likeMetal(t *testing.T) (*Device, *careless, driver.Command) {
	t.Setenv("TANDEM_QUIRKS", "metal")
	adapters, err := listAdapters(t.Context())
	prereq.Met(t, err)
	gpu := &careless{}
	gpu.Device, err = adapters[0].Open(t.Context(), binding.Events{})
	must(t, err)
	gpu.Caps().TickNanos = 0
	d, err := New(t.Context(), gpu)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	program, err := shaders.Parse("test.comp", "#version 450\nlayout(local_size_x = 64) in; buffer B { uint n; }; void main() { atomicAdd(n, 1u); }", shaders.Options{})
	must(t, err)
	k, err := d.NewKernel(t.Context(), driver.KernelDesc{Program: program})
	must(t, err)
	return d, gpu, driver.Command{
		Op: driver.OpDispatch, Kernel: k, Groups: [3]uint32{2, 1, 1}, Bindings: []driver.Binding{{Buffer: newBuffer(t, d, 4), Size: 4}},
	}
}

func outcome(t *testing.T, d *Device, c driver.Command) error {
	commands := []driver.Command{c}
	f, err := d.Submit(commands)
	if err != nil {
		return err
	}
	defer f.Release()
	return errors.Join(f.Wait(t.Context()), commands[0].Err)
}

func TestARunThatIsLeftOutIsAnError(t *testing.T) {
	d, gpu, run := likeMetal(t)
	gpu.skips = func(groups uint32) bool { return groups == 2 }
	for range 2 {
		if err := outcome(t, d, run); !errors.Is(err, driver.ErrLimit) {
			t.Errorf("got %v", err)
		}
	}
	none := run
	none.Src = newBuffer(t, d, 12)
	must(t, outcome(t, d, none)) // an indirect run of no groups
	gpu.skips = nil
	must(t, outcome(t, d, run))
	before := len(gpu.passes)
	data := submit(t, d, []driver.Command{run, run, {Op: driver.OpRead, Src: run.Bindings[0].Buffer, Size: 4}})
	if n := binary.LittleEndian.Uint32(data[2]); n != 3*128 || len(gpu.passes) != before+1 {
		t.Errorf("%d invocations have run, and two runs of a proven kernel took %d passes", n, len(gpu.passes)-before)
	}
}

func TestAPassThatIsCutShortLosesTheDevice(t *testing.T) {
	d, gpu, run := likeMetal(t)
	must(t, outcome(t, d, run))
	gpu.skips = func(uint32) bool { return true }
	for range 2 {
		if err := outcome(t, d, run); !errors.Is(err, driver.ErrDeviceLost) {
			t.Errorf("got %v", err)
		}
		gpu.skips = nil
	}
}

func TestTheTimerIsCalibratedWithNoEmptyPass(t *testing.T) {
	d, gpu, _ := likeMetal(t)
	if !d.Info().Timers || len(gpu.passes) == 0 {
		t.Fatal("the timer was not calibrated")
	}
	for i, dispatches := range gpu.passes {
		if dispatches == 0 {
			t.Errorf("pass %d is empty", i)
		}
	}
}
