package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"syscall/js"
	"unsafe"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/raw"
	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

// maxTransfer bounds one read or write. It passes through Go's memory, which has
// 4 GiB in all, and running out of that would end every device of the page.
const maxTransfer = 1 << 30

func checkTransfer(bytes int) {
	if bytes > maxTransfer {
		panic(&compute.Error{Kind: compute.ErrLimit, Cause: errors.New("one read or write can move at most 1 GiB; do it in parts")})
	}
}

// asText is JavaScript's String(v).
func asText(v js.Value) string { return js.Global().Call("String", v).String() }

// whole reads a count or an index, which errors call what.
func whole(v js.Value, what string) int {
	if !js.Global().Get("Number").Call("isSafeInteger", v).Bool() || v.Float() < 0 {
		panic(invalid("%s must be a whole number, 0 or more, and is %s", what, asText(v)))
	}
	return v.Int()
}

// wholeOr is whole for a value that may be left out.
func wholeOr(v js.Value, what string, fallback int) int {
	if v.IsUndefined() {
		return fallback
	}
	return whole(v, what)
}

func textOr(v js.Value, fallback string) string {
	if v.IsUndefined() {
		return fallback
	}
	return asText(v)
}

// oneOf looks up the word in v among the choices.
func oneOf[T any](v js.Value, what, fallback string, choices map[string]T) T {
	word := textOr(v, fallback)
	choice, ok := choices[word]
	if !ok {
		panic(invalid("%s is %q; use one of %s", what, word, strings.Join(slices.Sorted(maps.Keys(choices)), ", ")))
	}
	return choice
}

// entries yields the properties of an object that may be left out.
func entries(v js.Value) iter.Seq2[string, js.Value] {
	return func(yield func(string, js.Value) bool) {
		if !v.Truthy() {
			return
		}
		pairs := js.Global().Get("Object").Call("entries", v)
		for i := range pairs.Length() {
			if pair := pairs.Index(i); !yield(pair.Index(0).String(), pair.Index(1)) {
				return
			}
		}
	}
}

// texts reads an object whose values are, or become, strings.
func texts(v js.Value) map[string]string {
	all := map[string]string{}
	for name, value := range entries(v) {
		all[name] = asText(value)
	}
	return all
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// fromBytes copies a Uint8Array.
func fromBytes[T any](array js.Value) []T {
	checkTransfer(array.Length())
	elements := make([]T, array.Length()/sizeOf[T]())
	js.CopyBytesToGo(raw.Bytes(elements), array)
	return elements
}

// toBytes copies the result of a read into a new ArrayBuffer.
func toBytes[T any](elements []T, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	array := js.Global().Get("Uint8Array").New(len(elements) * sizeOf[T]())
	js.CopyBytesToJS(array, raw.Bytes(elements))
	return array.Get("buffer"), nil
}

// extent reads a count, or a list of one to three.
func extent(v js.Value) (x, y, z int) {
	if v.Length() < 1 || v.Length() > 3 {
		panic(invalid("a launch has 1 to 3 counts, and this has %d", v.Length()))
	}
	count := func(axis int) int { return wholeOr(v.Index(axis), "a launch's count", 1) }
	return whole(v.Index(0), "a launch's count"), count(1), count(2)
}

// viaJSON converts a Go value as its JSON tags say.
func viaJSON(value any) (js.Value, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return js.Undefined(), err
	}
	return js.Global().Get("JSON").Call("parse", string(text)), nil
}

var errorKinds = map[error]string{
	compute.ErrNoDevice: "no-device", compute.ErrLoad: "load", compute.ErrCompile: "compile",
	compute.ErrBind: "bind", compute.ErrInvalid: "invalid", compute.ErrClosed: "closed",
	compute.ErrUnsupported: "unsupported", compute.ErrRun: "run", compute.ErrLimit: "limit",
	compute.ErrOutOfMemory: "out-of-memory", compute.ErrDeviceLost: "device-lost",
}

// describeError gives the fields of a TandemError, or null.
func describeError(err error) any {
	if err == nil {
		return nil
	}
	kind := compute.ErrInvalid
	list, isList := errors.AsType[diag.List](err)
	if e, ok := errors.AsType[*compute.Error](err); ok {
		kind = e.Kind
	} else if isList {
		kind = compute.ErrCompile
	}
	findings, _ := errors.AsType[compute.Findings](err)
	for _, f := range findings {
		list = append(list, diag.Diagnostic{Position: f.Position, Message: string(f.Bug) + ": " + f.Message})
		if f.Bug == diag.DataRace {
			other := fmt.Sprintf("%s: the other access, for line %d: %s by %v", f.Bug, f.Line, f.Other.Action, f.Other.Invocation)
			list = append(list, diag.Diagnostic{Position: f.Other.Position, Message: other})
		}
	}
	fields := object{"kind": errorKinds[kind], "message": err.Error(), "diagnostics": describeDiagnostics(list)}
	switch start, r := remedy.Split(err); r := r.(type) {
	case remedy.WholeGroups:
		fields["message"] = fmt.Sprintf("%suse runGroups([%d, %d, %d], args) and guard against the extra ones in the shader", start, r.Groups[0], r.Groups[1], r.Groups[2])
		fields["remedy"] = object{"kind": "whole-groups", "problem": strings.TrimSuffix(start, "; "), "groups": []any{r.Groups[0], r.Groups[1], r.Groups[2]}}
	case remedy.GiveArguments:
		fields["message"] = start + "name each in the object of arguments"
	case remedy.NearestFilter:
		fields["message"] = start + `use the filter "nearest"`
	}
	return fields
}

func describeDiagnostics(list diag.List) []any {
	all := make([]any, len(list))
	for i, d := range list {
		severity := "error"
		if d.Severity == diag.Warning {
			severity = "warning"
		}
		all[i] = object{"severity": severity, "message": d.Message, "file": d.File, "line": d.Line, "column": d.Column, "source": d.Source}
	}
	return all
}
