//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

// Catches wgpu-native's panics, which would abort the process. It panics when a
// submission or a poll finds the device lost or the memory exhausted, and its
// shader compiler does on some valid WGSL.
//
// Each system's library is a build of its own and needs a way of its own, which
// defines guarded: it runs f, and returns null or the panic that ended f. By then
// the panic has unwound the library's frames, and so released their locks.

#include "native.h"

#if defined(__linux__) && !defined(__ANDROID__) || defined(_WIN32) && defined(__x86_64__)
#include <unwind.h>

typedef struct _Unwind_Exception *panic;
typedef struct { const size_t *data; const size_t *vtable; } rust_box;

// END_PANIC names what Rust's own catch_unwind calls, which returns the payload. Until
// then the thread counts as panicking, and the library leaks whatever is released on it.
#if defined(_WIN32)
#define END_PANIC "_ZN3std9panicking3try7cleanup17hc139090167c513bcE"
#elif defined(__x86_64__)
#define END_PANIC "_ZN3std9panicking3try7cleanup17h7785cf5d8fbb2bd3E"
#else
#define END_PANIC "_ZN3std9panicking3try7cleanup17hf79d60308056127dE"
#endif
extern rust_box end_panic(panic) __asm__(END_PANIC) __attribute__((weak));

// The class of Rust's exceptions is "MOZ\0RUST", in the byte order of its
// version. Those of a driver are left alone.
#ifdef __x86_64__
#define RUST_PANIC 0x4d4f5a0052555354
#else
#define RUST_PANIC 0x54535552005a4f4d
#endif

#ifdef _WIN32
// In this build (Rust 1.80) a panic unwinds into the caller. The unwinder resumes
// guarded at tandem_landing, with the panic as its result.
panic guarded(void (*f)(void *), void *arg) __asm__("tandem_guarded");
extern const char tandem_landing[];
// Rust returns a box in two registers, for which C on Windows has no convention.
void call_for_box(panic p, rust_box *result, rust_box (*f)(panic)) __asm__("tandem_call_for_box");

__asm__(
	".text\n"
	".seh_proc tandem_guarded\n"
	"tandem_guarded:\n"
	"	subq $40, %rsp\n"
	"	.seh_stackalloc 40\n"
	"	.seh_endprologue\n"
	"	.seh_handler tandem_handler, @unwind, @except\n"
	"	movq %rcx, %rax\n"
	"	movq %rdx, %rcx\n"
	"	call *%rax\n"
	"	xorl %eax, %eax\n"
	"tandem_landing:\n"
	"	addq $40, %rsp\n"
	"	ret\n"
	".seh_endproc\n"
	".seh_proc tandem_call_for_box\n"
	"tandem_call_for_box:\n"
	"	subq $40, %rsp\n"
	"	.seh_stackalloc 40\n"
	"	.seh_endprologue\n"
	"	movq %rdx, 32(%rsp)\n"
	"	call *%r8\n"
	"	movq 32(%rsp), %rcx\n"
	"	movq %rax, (%rcx)\n"
	"	movq %rdx, 8(%rcx)\n"
	"	addq $40, %rsp\n"
	"	ret\n"
	".seh_endproc\n");

static _Unwind_Reason_Code personality(int version, _Unwind_Action action, _Unwind_Exception_Class class,
		panic p, struct _Unwind_Context *context) {
	if (action & _UA_FORCE_UNWIND || class != RUST_PANIC) return _URC_CONTINUE_UNWIND;
	if (action & _UA_SEARCH_PHASE) return _URC_HANDLER_FOUND;
	_Unwind_SetGR(context, 0, (uintptr_t)p);
	_Unwind_SetIP(context, (uintptr_t)tandem_landing);
	return _URC_INSTALL_CONTEXT;
}

// The C runtime's adapter passes on faults, and all else that no language threw.
__attribute__((used)) static EXCEPTION_DISPOSITION tandem_handler(EXCEPTION_RECORD *record, void *frame,
		CONTEXT *context, DISPATCHER_CONTEXT *dispatcher) {
	return _GCC_specific_handler(record, frame, context, dispatcher, personality);
}

static rust_box payload_of(panic p) {
	rust_box payload;
	call_for_box(p, &payload, end_panic);
	return payload;
}
#else
#include <setjmp.h>

static __thread jmp_buf *landing;
static __thread panic caught;

#ifdef __x86_64__
// In this build (Rust 1.80) a panic unwinds into the caller, so guarded registers
// as its handler with the system's unwinder.
__attribute__((used)) static _Unwind_Reason_Code tandem_personality(int version, _Unwind_Action action,
		_Unwind_Exception_Class class, panic p, struct _Unwind_Context *context) {
	if (action & _UA_FORCE_UNWIND || class != RUST_PANIC) return _URC_CONTINUE_UNWIND;
	if (action & _UA_SEARCH_PHASE) return _URC_HANDLER_FOUND;
	caught = p;
	_longjmp(*landing, 1);
}
#else
// In this build (Rust 1.83) a panic unwinds as far as the function that C called,
// which then aborts through CANNOT_UNWIND. The linker sends that call here, and
// also the one that starts the unwinding, which has the panic at hand.
#define CANNOT_UNWIND "_ZN4core9panicking19panic_cannot_unwind17h27d8acb9f678be8eE"
extern void abort_panic(void) __asm__("__real_" CANNOT_UNWIND) __attribute__((weak));
void catch_panic(void) __asm__("__wrap_" CANNOT_UNWIND);
_Unwind_Reason_Code __real__Unwind_RaiseException(panic);

_Unwind_Reason_Code __wrap__Unwind_RaiseException(panic p) {
	if (p->exception_class == RUST_PANIC) caught = p;
	return __real__Unwind_RaiseException(p);
}

void catch_panic(void) {
	if (landing && caught) _longjmp(*landing, 1);
	abort_panic();
}
#endif

__attribute__((noinline)) static panic guarded(void (*f)(void *), void *arg) {
#ifdef __x86_64__
	__asm__(".cfi_personality 0x1b, tandem_personality");
#endif
	jmp_buf here;
	caught = NULL;
	landing = &here;
	if (_setjmp(here)) {
		landing = NULL;
		return caught;
	}
	f(arg);
	landing = NULL;
	return NULL;
}

static rust_box payload_of(panic p) { return end_panic(p); }
#endif

void tandem_guard(void (*f)(void *), void *arg) {
	panic p = guarded(f, arg);
	if (!p) return;
	rust_box payload = end_panic ? payload_of(p) : (rust_box){0};
	// A vtable's second word is the value's size. Three words are a formatted
	// message: capacity, bytes and length.
	if (payload.data && payload.vtable[1] == 3 * sizeof(size_t))
		tandem_fail_sized(FAULT_PANIC, (text)payload.data[1], payload.data[2]);
	else
		tandem_fail(FAULT_PANIC, "internal error in wgpu-native");
}
#else
void tandem_guard(void (*f)(void *), void *arg) { f(arg); }
#endif
