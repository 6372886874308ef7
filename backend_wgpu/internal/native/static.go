//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package native

/*
#ifdef __linux__
#include <elf.h>
#include <sys/auxv.h>

static int names_no_loader(void) {
	const Elf64_Phdr *headers = (const Elf64_Phdr *)getauxval(AT_PHDR);
	for (unsigned long i = 0; i < getauxval(AT_PHNUM); i++)
		if (headers[i].p_type == PT_INTERP) return 0;
	return 1;
}
#else
static int names_no_loader(void) { return 0; }
#endif
*/
import "C"

import "errors"

// checkLink refuses a fully static program. A driver would bring a second C library
// into it, and crash as soon as it started a thread.
func checkLink() error {
	if C.names_no_loader() != 0 {
		return errors.New("this program is linked statically, and a GPU's driver is a shared library; link it without -static")
	}
	return nil
}
