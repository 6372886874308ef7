package system

/*
#include <stdint.h>

#ifdef _WIN32
#include <windows.h>
static uintptr_t this_thread(void) { return GetCurrentThreadId(); }
static uintptr_t this_module(void) { return (uintptr_t)GetModuleHandleW(NULL); }
#else
#include <pthread.h>
static uintptr_t this_thread(void) { return (uintptr_t)pthread_self(); }
static uintptr_t this_module(void) { return 0; }
#endif

#ifdef __APPLE__
static int may_open_windows(void) { return pthread_main_np(); }
#else
static int may_open_windows(void) { return 1; }
#endif
*/
import "C"

// Thread identifies the calling thread.
func Thread() uintptr { return uintptr(C.this_thread()) }

// MayOpenWindows reports whether the system allows the calling thread windows.
func MayOpenWindows() bool { return C.may_open_windows() != 0 }

// Module returns the program's HINSTANCE on Windows.
func Module() uintptr { return uintptr(C.this_module()) }
