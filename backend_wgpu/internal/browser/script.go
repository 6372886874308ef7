//go:build js && wasm

package browser

import (
	"context"
	"errors"
	"strings"
	"sync"
	"syscall/js"

	"github.com/tandem-gpu/tandem/internal/backend/jscallback"
	"github.com/tandem-gpu/tandem/internal/pagescript"
)

// attachFunction finds the script's function, once.
var attachFunction = sync.OnceValues(load)

// load takes the function from the page's module. A page that has only Go's
// wasm_exec.js gets it from the program's text, if its policy allows that.
func load() (js.Value, error) {
	if attach := js.Global().Get(pagescript.Global(Script)); attach.Truthy() {
		return attach, nil
	}
	body := `"use strict";` + strings.Replace(Script, "export function attach", "return function attach", 1)
	attach, err := try(func() js.Value { return js.Global().Get("Function").New(body).Invoke() })
	if err != nil {
		return attach, errors.New("the page's content security policy does not let the WebGPU backend evaluate its script; " +
			"before the program starts, import the " + pagescript.File + " that `tandem build` writes for it (" + err.Error() + ")")
	}
	return attach, nil
}

// try turns a JavaScript exception into an error.
func try(f func() js.Value) (v js.Value, err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = errors.New(describeThrown(thrown.Value))
		default:
			panic(thrown)
		}
	}()
	return f(), nil
}

func describeThrown(v js.Value) string { return js.Global().Call("String", v).String() }

// await calls a function that returns a promise, and waits for that. If ctx ends
// first, a value that comes later goes to abandon.
func await(ctx context.Context, start func() js.Value, abandon func(js.Value)) (js.Value, error) {
	if err := jscallback.Check(); err != nil {
		return js.Undefined(), err
	}
	promise, err := try(start)
	if err != nil {
		return promise, err
	}
	outcome := make(chan js.Value, 1)
	var settle js.Func
	settle = js.FuncOf(func(_ js.Value, args []js.Value) any {
		settle.Release()
		outcome <- args[0].Index(0)
		return nil
	})
	js.Global().Get("Promise").Call("allSettled", []any{promise}).Call("then", settle)
	select {
	case o := <-outcome:
		if o.Get("status").String() == "rejected" {
			return js.Undefined(), errors.New(describeThrown(o.Get("reason")))
		}
		return o.Get("value"), nil
	case <-ctx.Done():
		go func() {
			if value := (<-outcome).Get("value"); value.Truthy() {
				abandon(value)
			}
		}()
		return js.Undefined(), ctx.Err()
	}
}
