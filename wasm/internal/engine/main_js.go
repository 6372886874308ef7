// Engine is the Go half of the JavaScript module. It hands module/tandem.js one
// function, through which that calls the compiler and package compute.
//
// A call has two stages. The first runs in the JavaScript callback and copies the
// arguments. The second may wait for the GPU, so it runs on another goroutine,
// after the calls made earlier on the same device, and settles the promise.
package main

import (
	"fmt"
	"os"
	"syscall/js"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
)

// object becomes a JavaScript object.
type object = map[string]any

// A job is the second stage of a call. Its result must suit js.ValueOf.
type job func() (any, error)

// A receiver is what a JavaScript handle stands for.
type receiver interface {
	// prepare is the first stage of a call. A job with no queue starts at once.
	prepare(method string, args js.Value) (*queue, job)
}

// receivers holds each by its handle, until JavaScript collects that. Go's
// WebAssembly has one thread and no preemption, so nothing here needs a lock.
var (
	receivers  = map[int]receiver{0: library{}}
	lastHandle int
)

// publish gives r a handle, and adds that to the facts that describe it.
func publish(r receiver, facts object) object {
	lastHandle++
	receivers[lastHandle], facts["handle"] = r, lastHandle
	return facts
}

func main() {
	// The argument names a global function that waits for the entry point.
	js.Global().Call(os.Args[1], js.FuncOf(func(_ js.Value, args []js.Value) any {
		call(args[0].Int(), args[1].String(), args[2], args[3])
		return nil
	}))
	select {}
}

func call(handle int, method string, args, settle js.Value) {
	if method == "release" {
		delete(receivers, handle)
		return
	}
	var in *queue
	var work job
	if _, err := guard(func() (any, error) {
		in, work = receivers[handle].prepare(method, args)
		return nil, nil
	}); err != nil {
		work = func() (any, error) { return nil, err }
	}
	finish := func() {
		result, err := guard(work)
		settle.Invoke(describeError(err), result)
	}
	if in == nil {
		go finish()
	} else {
		in.add(finish)
	}
}

// guard turns a panic into an error, so that no argument can stop the engine.
func guard(work job) (result any, err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case *compute.Error:
			err = thrown
		default:
			err = invalid("%v", thrown)
		}
	}()
	if result, err = work(); err != nil {
		return nil, err
	}
	return js.ValueOf(result), nil
}

// invalid is an error in a call's arguments. The first stage panics with it.
func invalid(format string, args ...any) error {
	return &compute.Error{Kind: compute.ErrInvalid, Cause: fmt.Errorf(format, args...)}
}

// action makes a job of a call that has no result.
func action(do func() error) job {
	return func() (any, error) { return js.Undefined(), do() }
}

// A queue runs one device's jobs in order. It has a goroutine only while it has work.
type queue struct{ waiting []func() }

func (q *queue) add(work func()) {
	if q.waiting = append(q.waiting, work); len(q.waiting) > 1 {
		return
	}
	go func() {
		for len(q.waiting) > 0 {
			q.waiting[0]()
			q.waiting[0], q.waiting = nil, q.waiting[1:]
		}
	}()
}
