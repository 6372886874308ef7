// This program leaves and resumes functions in every way that Go's runtime has,
// and prints what it computes and where it stands.
package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"
	"weak"
)

type node struct {
	next  *node
	value [5]int
}

// deep makes the stack grow, and so move, under pointers into it.
func deep(n int, parent *node) int {
	here := node{next: parent, value: [5]int{n, 1, 2, 3, 4}}
	if n == 0 {
		runtime.GC()
		return 0
	}
	return deep(n-1, &here) + here.next.value[0] + here.value[n%5]
}

func trace() {
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Printf("\t%s:%d\n", frame.Function, frame.Line)
	}
}

func recovering(f func()) (result string) {
	for i := range 2 {
		defer func() {
			if r := recover(); r != nil {
				trace()
				result = fmt.Sprint(i, r)
			}
		}()
	}
	f()
	return "no panic"
}

// recoveringInline has a defer that the compiler writes out in line. The runtime
// resumes it at a call after its last return, which no jump leads to.
func recoveringInline(f func()) (result any) {
	defer fmt.Println("deferred first, and so left to that call")
	defer func() { result = recover() }()
	f()
	return "no panic"
}

//go:noinline
func compare[T int64 | uint64 | float64](a, b T) (bits int) {
	for i, holds := range []func() bool{
		func() bool { return !(a == b) }, func() bool { return !(a < b) }, func() bool { return !(a <= b) },
		func() bool { return !(a != b) }, func() bool { return !(a > b) }, func() bool { return !(a >= b) },
	} {
		if holds() {
			bits |= 1 << i
		}
	}
	return bits
}

func goroutines() (sum int) {
	values := make(chan *node)
	var workers sync.WaitGroup
	for id := range 4 {
		workers.Go(func() {
			time.Sleep(time.Millisecond)
			for i := range 5000 {
				values <- &node{next: new(node), value: [5]int{id * i}}
			}
		})
	}
	go func() { workers.Wait(); close(values) }()
	kept := map[int]*node{}
	for v := range values {
		if kept[v.value[0]%97] = v; v.value[0]%1999 == 1 {
			runtime.GC()
		}
		sum += v.value[0]
	}
	return sum + len(kept)
}

// step is inlined, with its nil checks.
func step(n *node) bool {
	n.next.value[0]++
	return pause()
}

//go:noinline
func pause() bool {
	runtime.Gosched()
	return true
}

// long is resumed all along a table of some hundred entries.
func long(n *node) int {
	for range 2 {
		_ = [...]bool{
			step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n),
			step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n),
			step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n),
			step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n), step(n),
		}
	}
	return n.next.value[0]
}

// inner and outer are inlined, and so have no frames but in the tables.
func inner(f func())          { f() }
func outer(f func(), n *node) { inner(f); step(n) }

//go:noinline
func nested(f func(), n *node) {
	for range 2 {
		step(&node{next: new(node)})
		outer(f, n)
	}
}

// callers prints each caller in the ways that loggers ask for it, and then as a crash would.
func callers() {
	for skip := range 4 {
		pc, _, line, _ := runtime.Caller(skip)
		f := runtime.FuncForPC(pc)
		_, again := f.FileLine(pc)
		_, first := f.FileLine(f.Entry())
		fmt.Println(f.Name(), line, again, first)
	}
	stack := make([]byte, 4096)
	for line := range strings.Lines(string(stack[:runtime.Stack(stack, false)])) {
		place, _, _ := strings.Cut(strings.TrimSpace(line), " +0x")
		name, _, _ := strings.Cut(place, "(")
		fmt.Println(name)
	}
}

// returnsTo looks up a return address as it stands, as many programs do.
//
//go:noinline
func returnsTo() {
	var pcs [1]uintptr
	runtime.Callers(2, pcs[:])
	fmt.Println("returns to", runtime.FuncForPC(pcs[0]).Name())
}

// named makes its next call from an inlined function.
//
//go:noinline
func named(n *node) {
	returnsTo()
	step(n)
}

// collect prints whether the collector has freed a value, before its last use and after it.
func collect() {
	n := new(node)
	w := weak.Make(n)
	runtime.GC()
	fmt.Print(w.Value() == nil, " ")
	runtime.KeepAlive(n)
	runtime.GC()
	fmt.Println(w.Value() == nil)
}

func main() {
	if len(os.Args) > 1 {
		named(&node{next: new(node)})
		return
	}
	nested(callers, &node{next: new(node)})
	fmt.Println(recovering(func() { nested(trace, nil) }))
	collect()
	fmt.Println(deep(1000, new(node)), goroutines(), long(&node{next: new(node)}))
	for _, x := range []int64{-1, 1, 2} {
		fmt.Println(compare(x, 1), compare(uint64(x), 1), compare(math.Sqrt(float64(x)), 1))
	}
	var missing *node
	var zero int
	fmt.Println(recovering(func() { missing.value[0]++ }))
	fmt.Println(recovering(func() { fmt.Println(1 / zero) }))
	fmt.Println(recovering(func() { fmt.Println(make([]int, 2)[zero+2]) }))
	fmt.Println(recovering(func() { panic("thrown") }))
	fmt.Println(recoveringInline(func() { missing.value[0]++ }))
	fmt.Println("done")
}
