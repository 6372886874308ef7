// Package bench is the work behind `tandem bench`. It times package compute
// beside the same work written by hand on each backend's API, checks every
// result against plain Go, and reports the ratios. It also times the
// operations of package algo, at large and at everyday sizes, those of package array, and the textbook's kernels.
package bench
