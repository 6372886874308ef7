package native

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"
	"unsafe"
)

// permitted asks first, since under the hardened runtime mprotect succeeds, and the system then kills the process that runs the code.
func permitted() error {
	const opsStatus, enforcement, hardenedRuntime = 0, 0x1000, 0x10000 // as in XNU's codesign.h and cs_blobs.h
	if runtime.GOOS == "ios" {
		return errors.ErrUnsupported
	}
	var flags uint32
	_, _, errno := syscall.Syscall6(syscall.SYS_CSOPS, uintptr(syscall.Getpid()), opsStatus, uintptr(unsafe.Pointer(&flags)), unsafe.Sizeof(flags), 0, 0)
	switch {
	case errno != 0:
		return fmt.Errorf("csops: %w", errno)
	case flags&(enforcement|hardenedRuntime) != 0:
		return errors.New("the program is signed for the hardened runtime")
	}
	return nil
}
