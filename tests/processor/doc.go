// Package processor holds kernels beside the plain Go that computes the same. A test compares
// their results, and benchmarks compare the CPU device's speed with Go's and with llvmpipe's.
package processor
