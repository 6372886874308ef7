// Package arena hands out aligned ranges of a block of memory. It only keeps the books.
package arena

import (
	"cmp"
	"slices"
)

type span struct{ start, end uint64 }

// Arena is the free ranges of one block.
type Arena struct {
	size uint64
	free []span // in order, and never touching
}

// New returns an arena of which all is free.
func New(size uint64) Arena { return Arena{size, []span{{0, size}}} }

// Size returns the size of the block.
func (a *Arena) Size() uint64 { return a.size }

// Empty reports whether all is free.
func (a *Arena) Empty() bool { return len(a.free) == 1 && a.free[0] == span{0, a.size} }

// Take finds the lowest place for size bytes, at a multiple of align, which is a power of two.
func (a *Arena) Take(size, align uint64) (offset uint64, ok bool) {
	for i, s := range a.free {
		start := (s.start + align - 1) &^ (align - 1)
		if start > s.end || size > s.end-start {
			continue
		}
		rest := slices.DeleteFunc([]span{{s.start, start}, {start + size, s.end}}, func(s span) bool { return s.start == s.end })
		a.free = slices.Replace(a.free, i, i+1, rest...)
		return start, true
	}
	return 0, false
}

// Give frees a range that Take returned.
func (a *Arena) Give(offset, size uint64) {
	s := span{offset, offset + size}
	from, _ := slices.BinarySearchFunc(a.free, offset, func(s span, at uint64) int { return cmp.Compare(s.start, at) })
	to := from
	if to < len(a.free) && a.free[to].start == s.end {
		s.end = a.free[to].end
		to++
	}
	if from > 0 && a.free[from-1].end == s.start {
		from--
		s.start = a.free[from].start
	}
	a.free = slices.Replace(a.free, from, to, s)
}
