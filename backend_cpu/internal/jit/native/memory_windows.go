package native

import (
	"syscall"
	"unsafe"
)

var (
	kernel32              = syscall.NewLazyDLL("kernel32.dll")
	virtualAlloc          = kernel32.NewProc("VirtualAlloc")
	virtualProtect        = kernel32.NewProc("VirtualProtect")
	virtualFree           = kernel32.NewProc("VirtualFree")
	flushInstructionCache = kernel32.NewProc("FlushInstructionCache")
)

const (
	memCommit, memReserve, memRelease = 0x1000, 0x2000, 0x8000
	currentProcess                    = ^uintptr(0)
)

func install(code []byte) ([]byte, error) {
	size := uintptr(len(code))
	address, _, err := virtualAlloc.Call(0, size, memCommit|memReserve, syscall.PAGE_READWRITE)
	if address == 0 {
		return nil, err
	}
	memory := unsafe.Slice((*byte)(unsafe.Add(nil, address)), size)
	copy(memory, code)
	var old uint32
	ok, _, err := virtualProtect.Call(address, size, syscall.PAGE_EXECUTE_READ, uintptr(unsafe.Pointer(&old)))
	if ok != 0 {
		ok, _, err = flushInstructionCache.Call(currentProcess, address, size)
	}
	if ok == 0 {
		uninstall(memory)
		return nil, err
	}
	return memory, nil
}

func uninstall(memory []byte) {
	_, _, _ = virtualFree.Call(uintptr(unsafe.Pointer(&memory[0])), 0, memRelease) // it fails only for memory that is not allocated
}
