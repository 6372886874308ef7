// Package vk binds the part of Vulkan that the backends use. Its structures, constants and
// functions have the names of vulkan_core.h, to which a test holds them. It is for 64-bit
// systems, where every handle and every argument is one word.
package vk

import (
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"sync"
	"unsafe"
)

// Handle is any Vulkan object. Zero is none.
type Handle uintptr

// Proc is the address of a Vulkan function.
type Proc uintptr

// Arg is an argument of a Proc. The zero value is a null pointer, or 0.
type Arg struct {
	number  uintptr
	pointer unsafe.Pointer
}

// Null is the argument for no allocator, no flags and no array.
var Null Arg

// N passes a number or a handle.
func N[T ~uintptr | ~int | ~int64 | ~uint32 | ~uint64](n T) Arg { return Arg{number: uintptr(n)} }

// P passes a pointer. What it points to moves to the heap, so code that
// must not allocate passes what is there already.
func P[T any](p *T) Arg { return Arg{pointer: unsafe.Pointer(p)} }

// S passes the elements of a slice, as P would.
func S[T any](s []T) Arg { return P(unsafe.SliceData(s)) }

// A frame holds a call's words, which would otherwise be allocated, and keeps its pointers alive.
type frame struct {
	words    [10]uintptr
	pointers [10]unsafe.Pointer
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func (p Proc) word(args ...Arg) uintptr {
	f := frames.Get().(*frame)
	for i, a := range args {
		f.words[i], f.pointers[i] = a.number|uintptr(a.pointer), a.pointer
	}
	result := invoke(uintptr(p), f.words[:len(args)])
	clear(f.pointers[:len(args)])
	frames.Put(f)
	return result
}

// Call calls a function that returns a VkResult.
func (p Proc) Call(args ...Arg) Result { return Result(p.word(args...)) }

// Do calls a function that returns nothing.
func (p Proc) Do(args ...Arg) { p.word(args...) }

// List calls a function that first counts its items and then fills them in. Its last two arguments are left out.
func List[T any](p Proc, args ...Arg) ([]T, Result) {
	for {
		var count uint32
		if r := p.Call(append(args, P(&count), Null)...); r != Success || count == 0 {
			return nil, r
		}
		items := make([]T, count)
		if r := p.Call(append(args, P(&count), S(items))...); r != Incomplete {
			return items[:count], r
		}
	}
}

// Header starts every structure that has an sType. Its tag is that number.
type Header struct {
	SType uint32
	PNext *Header
}

// Typed sets the sType of a structure that starts with a Header, and returns it.
func Typed[T any](s *T) *T {
	number, err := strconv.ParseUint(reflect.TypeFor[T]().Field(0).Tag.Get("vk"), 10, 32)
	if err != nil {
		panic(fmt.Sprintf("%T has no sType", s))
	}
	(*Header)(unsafe.Pointer(s)).SType = uint32(number)
	return s
}

// Chain adds a structure to those that extend h.
func (h *Header) Chain(next *Header) { next.PNext, h.PNext = h.PNext, next }

// CString returns s as C takes it.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// CStrings returns an array of C strings.
func CStrings(list []string) **byte {
	array := make([]*byte, len(list))
	for i, s := range list {
		array[i] = CString(s)
	}
	return unsafe.SliceData(array)
}

// Text is a string in a structure.
type Text [256]byte

// String returns the text up to its terminator.
func (t *Text) String() string {
	text, _, _ := bytes.Cut(t[:], []byte{0})
	return string(text)
}

// Version is a version of Vulkan.
type Version uint32

// Parts returns the major, minor and patch numbers.
func (v Version) Parts() (major, minor, patch int) {
	return int(v >> 22 & 0x7f), int(v >> 12 & 0x3ff), int(v & 0xfff)
}

// Result is a VkResult.
type Result int32

var resultNames = map[Result]string{
	ErrorOutOfHostMemory: "VK_ERROR_OUT_OF_HOST_MEMORY", ErrorOutOfDeviceMemory: "VK_ERROR_OUT_OF_DEVICE_MEMORY",
	ErrorInitializationFailed: "VK_ERROR_INITIALIZATION_FAILED", ErrorDeviceLost: "VK_ERROR_DEVICE_LOST",
	ErrorMemoryMapFailed: "VK_ERROR_MEMORY_MAP_FAILED", ErrorLayerNotPresent: "VK_ERROR_LAYER_NOT_PRESENT",
	ErrorExtensionNotPresent: "VK_ERROR_EXTENSION_NOT_PRESENT", ErrorFeatureNotPresent: "VK_ERROR_FEATURE_NOT_PRESENT",
	ErrorIncompatibleDriver: "VK_ERROR_INCOMPATIBLE_DRIVER", ErrorTooManyObjects: "VK_ERROR_TOO_MANY_OBJECTS",
	ErrorFormatNotSupported: "VK_ERROR_FORMAT_NOT_SUPPORTED", ErrorFragmentedPool: "VK_ERROR_FRAGMENTED_POOL",
	ErrorUnknown: "VK_ERROR_UNKNOWN", ErrorOutOfPoolMemory: "VK_ERROR_OUT_OF_POOL_MEMORY",
}

// String returns Vulkan's name for an error.
func (r Result) String() string {
	if name, ok := resultNames[r]; ok {
		return name
	}
	return "VkResult " + strconv.Itoa(int(r))
}
