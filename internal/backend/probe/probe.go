// Package probe asks a device what its name and version do not tell.
package probe

import (
	"context"
	"encoding/binary"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
)

// Settle completes the quirks in info, which is d's own, if they leave it open whether loops have a budget.
func Settle(ctx context.Context, d driver.Device, info *driver.Info) error {
	if !info.Quirks.NeedsProbe() {
		return nil
	}
	cut, err := CutsLoops(ctx, d)
	info.Quirks = info.Quirks.Probed(cut)
	info.Limits.LoopRounds = info.Quirks.LoopRounds()
	return err
}

// The word is zero, which no compiler knows, so each round adds one.
const longLoop = `layout(local_size_x = 1) in; buffer B { uint word; };
void main() { uint n = 0u; for (uint h = word; n < 66000u; h *= h) n += h + 1u; word = n; }`

// CutsLoops reports whether a device ends a loop of 66,000 rounds early. After an error the device must be closed.
func CutsLoops(ctx context.Context, d driver.Device) (bool, error) {
	program, err := shaders.Parse("probe", longLoop, shaders.Options{})
	if err != nil {
		return false, err
	}
	kernel, err := d.NewKernel(ctx, driver.KernelDesc{Program: program})
	if err != nil {
		return false, err
	}
	size := int64(program.Resources[0].MinBinding())
	buffer, err := d.NewBuffer(size)
	if err != nil {
		return false, err
	}
	commands := []driver.Command{{Kernel: kernel, Groups: [3]uint32{1, 1, 1}, Bindings: []driver.Binding{{Buffer: buffer, Size: size}}}}
	fence, err := d.Submit(commands)
	if err == nil {
		err = fence.Wait(ctx)
	}
	if err != nil {
		return false, err
	}
	fence.Release()
	var word [4]byte
	if err = commands[0].Err; err == nil {
		err = d.Read(ctx, buffer, 0, word[:])
	}
	kernel.Release()
	buffer.Release()
	return binary.LittleEndian.Uint32(word[:]) < 66000, err
}
