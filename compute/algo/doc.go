// Package algo has the parallel building blocks: map, reduce, scan, sort, compact,
// histogram, gather, scatter, random numbers and matrix products. They are GLSL
// kernels, run through package compute, and so work on every backend. A processor gets
// kernels of its own shape.
//
// # Results
//
// A function that returns a value waits for it. Every other function queues its work
// and returns, so a chain of them needs no wait; its context covers only the
// compiling of kernels on their first use, unless it comes from compute.Cancellable.
// Then its end also drops the work that has not gone to the device. The destination comes first, as in copy.
// It overlaps no input, unless a function says that it may.
//
// Buffers may have any length from 0 to 2³¹, whatever the device binds at once, and a view
// may start at any element. Errors are those of package compute:
// lengths that do not match are compute.ErrInvalid, and a wrong expression is
// compute.ErrCompile.
//
// # Goroutines and scratch
//
// Any number of calls may run at once. A call may queue several kernels, so another
// goroutine that uses its buffers meanwhile can see a step in between. Temporary
// memory comes from compute.Scratch: it is reused by later calls, never by two at
// once, and Device.Trim frees it. Each function states its size, to within 2 KiB.
package algo

// Number is an element that the kernels can compute with. For a buffer of a named
// type, see compute.Reinterpret.
type Number interface{ float32 | int32 | uint32 }
