package main

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

type kernel struct {
	*compute.Kernel
	device *device
}

func (k *kernel) prepare(method string, call js.Value) (*queue, job) {
	if method == "close" {
		return &k.device.queue, action(k.Close)
	}
	grid := compute.Count(extent(call.Get("counts")))
	if method == "runGroups" {
		grid = compute.Groups(extent(call.Get("counts")))
	}
	args, buffers := k.arguments(call.Get("args"))
	switch method {
	case "runSliced":
		return &k.device.queue, action(func() error { return k.explain(k.RunSliced(context.Background(), grid, args, nil), buffers) })
	case "time":
		return &k.device.queue, func() (any, error) {
			event, err := k.Start(grid, args)
			if err != nil {
				return nil, k.explain(err, buffers)
			}
			took, err := event.Time(context.Background())
			return float64(took) / float64(time.Millisecond), err
		}
	}
	return &k.device.queue, action(func() error { return k.explain(k.Launch(grid, args), buffers) })
}

// arguments reads what tandem.js has made of a call's arguments: for each name a
// handle, bytes, a flat list of numbers and bools, or a sampler.
func (k *kernel) arguments(given js.Value) (compute.Args, map[string]anyBuffer) {
	args, buffers := compute.Args{}, map[string]anyBuffer{}
	for name, v := range entries(given) {
		switch {
		case v.Type() == js.TypeNumber:
			switch r := receivers[v.Int()].(type) {
			case anyBuffer:
				args[name], buffers[name] = r.argument(), r
			case *image:
				args[name] = r.Image
			default:
				panic(invalid("the argument %q is a kernel or a device; pass a buffer, an image or numbers", name))
			}
		case v.InstanceOf(js.Global().Get("Uint8Array")):
			args[name] = fromBytes[byte](v)
		case v.InstanceOf(js.Global().Get("Array")):
			args[name] = scalars(v)
		default:
			args[name] = readSampler(v)
		}
		k.checkKind(name, v)
	}
	return args, buffers
}

// checkKind words, for JavaScript, the mistake of passing data in place of a buffer.
func (k *kernel) checkKind(name string, v js.Value) {
	if p, err := k.Param(name); err == nil && p.Resource.Kind == resource.Storage && v.Type() != js.TypeNumber {
		panic(&compute.Error{Kind: compute.ErrBind, Cause: fmt.Errorf("%q takes a buffer; make one with `await device.buffer(array)`", name)})
	}
}

func scalars(list js.Value) []any {
	values := make([]any, list.Length())
	for i := range values {
		switch v := list.Index(i); v.Type() {
		case js.TypeNumber:
			values[i] = v.Float()
		default:
			values[i] = v.Bool()
		}
	}
	return values
}

// explain rewords a mismatch of layouts, for which compute suggests a Go type.
func (k *kernel) explain(err error, buffers map[string]anyBuffer) error {
	way, ok := errors.AsType[remedy.FitBlock](err)
	if !ok {
		return err
	}
	for name, b := range buffers {
		if p, unknown := k.Param(name); unknown == nil && p.Resource.Kind.IsBlock() && p.Resource.Layout.Name == way.Block && b.element() == way.Given {
			rows := p.Resource.Layout.Records()
			return &compute.Error{Kind: compute.ErrBind, Cause: fmt.Errorf(
				"a buffer of %s does not fit %q, which holds a %v every %d bytes; use the array of that scalar, or for padded "+
					"or mixed data an ArrayBuffer laid out as translate reports", b.arrayType(), name, rows.Row.Type, rows.Stride)}
		}
	}
	return err
}
