package backend_cpu

import (
	"context"
	"errors"
	"fmt"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
)

type kernel struct {
	program *vm.Program
	fast    *jit.Program // nil if every launch is interpreted
	// slowed tells of the first launch that runs in a slower way all the same, and is then nil.
	slowed func(how string, why error)
	// endless is the last of the batches that had been abandoned when a launch of
	// the kernel was stopped. It is guarded by queue.mu.
	endless uint64
}

func (d *device) NewKernel(_ context.Context, desc driver.KernelDesc) (driver.Kernel, error) {
	program, err := vm.Compile(desc.Program, d.mode.checks)
	if err != nil {
		return nil, err
	}
	k := &kernel{program: program}
	if d.mode.target != nil {
		const info = 0 // as a level of log/slog
		k.fast = jit.New(desc.Program, d.mode.target)
		k.slowed = func(how string, why error) {
			k.slowed = nil
			d.log(info, fmt.Sprintf("%s runs slowly, %s: %v", desc.Program.Name, how, why))
		}
	}
	return k, nil
}

func (*kernel) Code() *shaders.Code { return nil }

func (k *kernel) Release() {
	if k.fast != nil {
		k.fast.Release()
	}
}

// run runs a launch as compiled code if it can, and else in the interpreter.
func (k *kernel) run(launch *vm.Launch) error {
	if k.fast != nil {
		err := k.fast.Run(launch)
		if !errors.Is(err, jit.ErrDeclined) {
			if k.fast.Refused != nil && k.slowed != nil {
				k.slowed("without machine code", k.fast.Refused)
			}
			return err
		}
		if k.slowed != nil {
			k.slowed("in the interpreter", err)
		}
	}
	return k.program.Run(launch)
}
