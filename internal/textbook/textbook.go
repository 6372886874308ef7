// Package textbook has compute kernels as people first write them, at any size, with plain Go that does the same.
//
// A kernel's text is both GLSL and CUDA once a few macros are defined. It reads the floats a and the
// words u, and writes the floats c. A file is sized for a GPU. Its first line gives the group's size
// (x, y), the number of groups (x, y), the length of a and c, and that of u.
package textbook

import (
	"embed"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed kernels
var files embed.FS

// An Entry is a kernel of no size yet.
type Entry struct {
	Name string
	// Full is the size in its file, and Small one for a processor. Any power of two between them is valid too.
	Full, Small int
	shape       func(n int) Shape
	literals    func(n int) []int // those in the text that depend on the size
	plain       func(n int, a []float32, u []uint32, c []float32, from, to int)
}

// Shape is what a kernel's size decides.
type Shape struct {
	Groups        [2]int
	Floats, Words int // the length of a and c, and that of u
	Written       int // the elements of c after these stay zero
	rows          int // the parts of the plain Go's work
}

// Entries lists the kernels. A size counts what its comment says.
var Entries = []Entry{
	{"digest", 1 << 22, 1 << 12, func(n int) Shape { return Shape{[2]int{n / 64, 1}, n, 16 * n, n, n} }, itself, digest}, // messages
	{"matmul", 1 << 11, 128, func(n int) Shape { return Shape{[2]int{n / 16, n / 16}, 2 * n * n, 1, n * n, n} }, // a side
		func(n int) []int { return []int{n, n * n} }, matmul},
	{"nbody", 1 << 17, 512, func(n int) Shape { return Shape{[2]int{n / 256, 1}, 4 * n, 1, n, n} }, itself, nbody},                 // bodies
	{"reduce", 1 << 18, 1 << 10, func(n int) Shape { return Shape{[2]int{n, 1}, 256 * n, 1, n, n} }, nil, reduce},                  // sums
	{"softmax", 1 << 14, 16, func(n int) Shape { return Shape{[2]int{n, 1}, 4096 * n, 1, 4096 * n, n} }, nil, softmax},             // rows
	{"spmv", 1 << 22, 1 << 14, func(n int) Shape { return Shape{[2]int{n / 128, 1}, 16 * n, 16 * n, n, n} }, itself, spmv},         // rows
	{"stencil", 1 << 13, 512, func(n int) Shape { return Shape{[2]int{n / 16, n / 16}, n * n, 1, n * n, n} }, itself, stencil},     // a side
	{"transpose", 1 << 13, 480, func(n int) Shape { return Shape{[2]int{n / 32, n / 32}, n * n, 1, n * n, n} }, itself, transpose}, // a side; in Go a power of two would also thrash the cache
	{"scan", 1 << 18, 256, func(n int) Shape { return Shape{[2]int{n, 1}, 256 * n, 1, 256 * n, n} }, nil, scan},                    // scans
	{"median", 1 << 22, 1 << 12, func(n int) Shape { return Shape{[2]int{n / 64, 1}, 16 * n, 1, n, n} }, nil, median},              // lists
	{"tally", 1 << 12, 8, func(n int) Shape { return Shape{[2]int{n, 1}, 256 * n, 16384 * n, 256 * n, n} }, nil, tally},            // histograms
	{"nearest", 1 << 22, 1 << 11, func(n int) Shape { return Shape{[2]int{n / 256, 1}, 4 * n, 1, n, n} }, nil, nearest},            // points
}

func itself(n int) []int { return []int{n} }

// Named returns the entry of a name, which must exist.
func Named(name string) Entry {
	return Entries[slices.IndexFunc(Entries, func(e Entry) bool { return e.Name == name })]
}

// A Kernel is an entry at one size.
type Kernel struct {
	Entry
	Shape
	Size  int
	Group [2]int
	Text  string // as a file of this size would have it
}

// Sized returns the kernel for a size.
func (e Entry) Sized(n int) Kernel {
	k := Kernel{Entry: e, Shape: e.shape(n), Size: n}
	file, err := files.ReadFile("kernels/" + e.Name + ".k")
	if err == nil {
		_, err = fmt.Sscanf(string(file), "// %d %d", &k.Group[0], &k.Group[1])
	}
	if err != nil {
		panic(err) // the files are part of the program
	}
	var swaps []string
	if e.literals != nil {
		for i, full := range e.literals(e.Full) {
			swaps = append(swaps, strconv.Itoa(full)+"u", strconv.Itoa(e.literals(n)[i])+"u")
		}
	}
	_, body, _ := strings.Cut(string(file), "\n")
	k.Text = fmt.Sprintln("//", k.Group[0], k.Group[1], k.Groups[0], k.Groups[1], k.Floats, k.Words) + strings.NewReplacer(swaps...).Replace(body)
	return k
}

// Head returns what makes GLSL of a text. The blocks A, U and C are on the bindings 0, 1 and 2.
func Head(group [2]int) string {
	return fmt.Sprintf(`#version 430
layout(local_size_x = %d, local_size_y = %d) in;
layout(std430, binding = 0) readonly buffer A { float a[]; };
layout(std430, binding = 1) readonly buffer U { uint u[]; };
layout(std430, binding = 2) buffer C { float c[]; };
#define MAIN void main()
#define FN
#define SHARED shared
#define ADD atomicAdd
#define GID gl_GlobalInvocationID
#define LID gl_LocalInvocationID
#define WID gl_WorkGroupID
`, group[0], group[1])
}

// Source returns the kernel as GLSL.
func (k *Kernel) Source() string { return Head(k.Group) + k.Text }

// Inputs returns random words, and floats from 0 to 1, by a formula that other programs can repeat.
func (k *Kernel) Inputs() (a []float32, u []uint32) {
	hash := func(i int) uint32 {
		h := uint32(i) * 2654435761
		return (h ^ h>>15) * 2246822519
	}
	a, u = make([]float32, k.Floats), make([]uint32, k.Words)
	for i := range a {
		a[i] = float32(hash(i)>>8) / (1 << 24)
	}
	for i := range u {
		u[i] = hash(i)
	}
	return a, u
}

// Plain does the kernel's work on one goroutine.
func (k *Kernel) Plain(a []float32, u []uint32, c []float32) { k.plain(k.Size, a, u, c, 0, k.rows) }

// Want returns what the kernel makes of a zeroed c. It uses every core.
func (k *Kernel) Want(a []float32, u []uint32) []float32 {
	c, parts := make([]float32, k.Floats), runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for part := range parts {
		group.Go(func() { k.plain(k.Size, a, u, c, k.rows*part/parts, k.rows*(part+1)/parts) })
	}
	group.Wait()
	return c
}

// Check compares a result with that of plain Go, element by element.
func (k *Kernel) Check(got, want []float32) error {
	relative, absolute := 1e-4, 0.0
	switch k.Name {
	case "nbody": // a sum of as many terms as there are bodies, which cancel in part
		relative += 5e-9 * float64(k.Size)
	case "stencil": // its terms may cancel
		absolute = 1e-6
	}
	for i, w := range want {
		if !(math.Abs(float64(got[i])-float64(w)) <= relative*math.Abs(float64(w))+absolute) {
			return fmt.Errorf("element %d of %d is %v, and in plain Go %v", i, len(want), got[i], w)
		}
	}
	return nil
}
