package compute

import (
	"context"
	"errors"
	"image"
	"io/fs"
	"math"
	"reflect"
	"testing"
	"testing/fstest"
)

// TestNoInputPanics calls every method on nil, zero, live and closed receivers,
// and every function, with each mixture of some awkward arguments.
func TestNoInputPanics(t *testing.T) {
	live, closed := handles(t), handles(t)
	_ = closed[0].(*Device).Close()
	values := append(append([]any{
		0, 1, -1, math.MaxInt, math.MinInt, "", "x", math.NaN(), t.Context(),
		Count(1, 1, 1), Groups(math.MaxInt, -1, 0), Indirect(nil), Args{"x": nil}, Args{"x": (*Image)(nil), "y": Buffer[float32]{}},
		(*image.NRGBA)(nil), image.NewGray(image.Rectangle{}), image.NewPaletted(image.Rect(0, 0, 2, 2), nil), (*fstest.MapFS)(nil), Format("x"),
		ImageSpec{Kind: 99}, ImageSpec{Format: RGBA8, Width: math.MaxInt, Levels: math.MinInt}, []float32{1}, []*Device{nil},
		Maybe(9), ImageKind(99), &Error{},
	}, live...), closed...)
	for _, h := range live {
		values = append(values, reflect.Zero(reflect.TypeOf(h)).Interface(), reflect.New(reflect.TypeOf(h).Elem()).Interface())
	}
	var closers []reflect.Value
	for _, v := range append(values, (*Error)(nil)) {
		receiver := reflect.ValueOf(v)
		if t := receiver.Type(); t.PkgPath() != packagePath && t != reflect.TypeFor[Maybe]() && (t.Kind() != reflect.Pointer || t.Elem().PkgPath() != packagePath && t.Elem() != reflect.TypeFor[Error]()) {
			continue
		}
		for method, f := range receiver.Methods() {
			if method.Name == "Close" {
				closers = append(closers, f)
			} else {
				callWithEach(t, receiver.Type().String()+"."+method.Name, f, nil, values)
			}
		}
	}
	for name, f := range map[string]any{
		"Alloc": Alloc[float32], "Scratch": Scratch[float32], "Upload": Upload[float32], "Reinterpret": Reinterpret[[3]byte, float32], "Overlaps": Overlaps[float32, float32],
		"NewImage": NewImage, "UploadImage": UploadImage, "ReadTexels": ReadTexels[float32], "WriteTexels": WriteTexels[float32],
		"Share": Share, "Devices": Devices, "Platforms": Platforms, "IsSaved": IsSaved,
	} {
		callWithEach(t, name, reflect.ValueOf(f), nil, values)
	}
	for _, f := range closers {
		callWithEach(t, "Close", f, nil, nil)
	}
	var none context.Context
	d, err := Open(none, nil)
	if err := errors.Join(err, d.Wait(none), d.Close()); err != nil {
		t.Errorf("with a nil context: %v", err)
	}
}

var packagePath = reflect.TypeFor[Device]().PkgPath()

// handles returns a device and one of each thing that it makes.
func handles(t *testing.T) []any {
	call := tinyCall(t)
	d := call.p.device
	b, bErr := Alloc[float32](d, 4)
	im, imErr := NewImage(d, ImageSpec{Format: R32F, Width: 2, Height: 2})
	e, eErr := d.Mark()
	p, pErr := b.StartRead()
	var files fs.FS = fstest.MapFS{"x": {Data: []byte(planSource)}}
	w, wErr := d.WatchFS(t.Context(), files, "x", nil)
	if err := errors.Join(bErr, imErr, eErr, pErr, wErr); err != nil {
		t.Fatal(err)
	}
	return []any{d, call.kernel, call, b, im, e, p, w}
}

// callWithEach calls f with args followed by zero or any of the values that fit.
func callWithEach(t *testing.T, name string, f reflect.Value, args []reflect.Value, values []any) {
	if n := f.Type().NumIn(); len(args) == n || len(args) == n-1 && f.Type().IsVariadic() {
		defer func() {
			if r := recover(); r != nil {
				t.Fatalf("%s%v panics: %v", name, args, r)
			}
		}()
		f.Call(args)
		return
	}
	in := f.Type().In(len(args))
	callWithEach(t, name, f, append(args, reflect.Zero(in)), values)
	for _, v := range values {
		if reflect.TypeOf(v).AssignableTo(in) {
			callWithEach(t, name, f, append(args, reflect.ValueOf(v)), values)
		}
	}
}
