package jscallback

import (
	"syscall/js"
	"testing"
)

func checkAtDepth(depth int) error {
	if depth == 0 {
		return Check()
	}
	return checkAtDepth(depth - 1)
}

func TestCheckKnowsCallbacksFromGoroutines(t *testing.T) {
	if err := checkAtDepth(200); err != nil {
		t.Error("outside a callback: ", err)
	}
	inside, spawned := make(chan error, 2), make(chan error, 2)
	callback := js.FuncOf(func(_ js.Value, args []js.Value) any {
		inside <- checkAtDepth(args[0].Int())
		go func() { spawned <- Check() }()
		return nil
	})
	defer callback.Release()
	js.Global().Call("setTimeout", callback, 0, 200)
	callback.Invoke(0)
	for range 2 {
		if <-inside == nil {
			t.Error("no error inside a callback")
		}
		if err := <-spawned; err != nil {
			t.Error("in a goroutine that a callback started: ", err)
		}
	}
}
