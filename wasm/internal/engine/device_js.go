package main

import (
	"context"
	"syscall/js"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/wasm/canvas"
)

type device struct {
	*compute.Device
	queue queue
	// The canvas that an image was last shown on. A frame loop finds it here.
	element js.Value
	canvas  *canvas.Canvas
}

func open(args js.Value) job {
	options := []compute.OpenOption{compute.Select(textOr(args.Get("device"), ""))}
	if onPrint := args.Get("onPrint"); onPrint.Truthy() {
		options = append(options, compute.Debug(func(r compute.Report) {
			if text := r.Output(); text != "" {
				onPrint.Invoke(text)
			}
		}))
	}
	return func() (any, error) {
		opened, err := compute.Open(context.Background(), options...)
		if err != nil {
			return nil, err
		}
		return publish(&device{Device: opened}, object{"info": describeDevice(opened.Info())}), nil
	}
}

func describeDevice(info compute.Info) object {
	features := []any{}
	for _, name := range info.Features.Names() {
		features = append(features, name)
	}
	limits := info.Limits
	return object{
		"backend": info.Backend, "name": info.Name, "vendor": info.Vendor,
		"software": info.Type == compute.CPU, "features": features,
		"limits": object{
			"groupInvocations": limits.GroupInvocations, "sharedBytes": limits.SharedBytes,
			"bufferBytes": limits.BufferBytes, "storageBytes": limits.StorageBytes,
			"storageBuffers": limits.StorageBuffers, "image2D": limits.Image2D,
		},
	}
}

func (d *device) prepare(method string, args js.Value) (*queue, job) {
	switch method {
	case "compile":
		s := readShader(args)
		return nil, func() (any, error) { return s.compile(d) }
	case "buffer":
		return &d.queue, oneOf(args.Get("type"), "a buffer's type", "", bufferMakers)(d, args)
	case "image":
		return &d.queue, makeImage(d, args)
	case "wait":
		return &d.queue, action(func() error { return d.Wait(context.Background()) })
	}
	// Closing does not queue, since it must wake the calls that wait.
	return nil, action(d.Close)
}
