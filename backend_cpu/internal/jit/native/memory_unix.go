//go:build linux || darwin

package native

import "syscall"

// install always takes new pages. On arm64, Linux (__sync_icache_dcache) and macOS (vm_fault_enter) bring
// the instruction caches up to date when a page is first mapped to be executed, and only then.
func install(code []byte) ([]byte, error) {
	if err := permitted(); err != nil {
		return nil, err
	}
	memory, err := syscall.Mmap(-1, 0, len(code), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	copy(memory, code)
	if err := syscall.Mprotect(memory, syscall.PROT_READ|syscall.PROT_EXEC); err != nil {
		uninstall(memory)
		return nil, err
	}
	return memory, nil
}

func uninstall(memory []byte) { _ = syscall.Munmap(memory) } // it fails only for memory that is not mapped
