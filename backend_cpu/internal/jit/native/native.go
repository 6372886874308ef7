// Package native puts machine code in memory that can be executed, and calls it.
// That memory is never writable and executable at once.
package native

import (
	"fmt"
	"runtime"
	"unsafe"
)

// Code is machine code that implements lir.Code.
//
// It is called at its first byte with the address of a state in the first integer register (RAX or X0),
// and returns why it stopped there. It must not use the stack, and on arm64 must leave X18, X28 and X29 alone.
// Go cannot preempt it, so it must return often.
type Code struct {
	memory []byte
	entry  int
	unused runtime.Cleanup // frees the memory if Release never does
}

// Load copies code to memory of its own. The program starts at the offset entry.
func Load(code []byte, entry int) (*Code, error) {
	memory, err := install(code)
	if err != nil {
		return nil, fmt.Errorf("the system gives no executable memory: %w", err)
	}
	c := &Code{memory: memory, entry: entry}
	c.unused = runtime.AddCleanup(c, uninstall, memory)
	return c, nil
}

// Entry returns the address at which the program starts.
func (c *Code) Entry() uint64 { return uint64(uintptr(unsafe.Pointer(&c.memory[c.entry]))) }

// Run calls the code.
func (c *Code) Run(state unsafe.Pointer) int32 {
	why := enter(&c.memory[0], state)
	runtime.KeepAlive(c)
	return why
}

// Release frees the memory.
func (c *Code) Release() {
	c.unused.Stop()
	uninstall(c.memory)
	c.memory = nil
}
