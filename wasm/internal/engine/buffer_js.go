package main

import (
	"context"
	"reflect"
	"syscall/js"

	"github.com/tandem-gpu/tandem/compute"
)

// bufferMakers is keyed by the name of a typed array.
var bufferMakers = map[string]func(*device, js.Value) job{
	"Uint8Array": makeBuffer[uint8], "Int8Array": makeBuffer[int8],
	"Uint16Array": makeBuffer[uint16], "Int16Array": makeBuffer[int16],
	"Uint32Array": makeBuffer[uint32], "Int32Array": makeBuffer[int32],
	"BigUint64Array": makeBuffer[uint64], "BigInt64Array": makeBuffer[int64],
	"Float32Array": makeBuffer[float32], "Float64Array": makeBuffer[float64],
}

type buffer[T any] struct {
	*compute.Buffer[T]
	device   *device
	typeName string
}

// anyBuffer is a buffer of any type of element.
type anyBuffer interface {
	argument() any
	element() reflect.Type
	arrayType() string
}

func (b *buffer[T]) argument() any         { return b.Buffer }
func (b *buffer[T]) element() reflect.Type { return reflect.TypeFor[T]() }
func (b *buffer[T]) arrayType() string     { return b.typeName }

func makeBuffer[T any](d *device, args js.Value) job {
	like := buffer[T]{device: d, typeName: args.Get("type").String()}
	if args.Get("bytes").Truthy() {
		data := fromBytes[T](args.Get("bytes"))
		return func() (any, error) { return like.publish(compute.Upload(d.Device, data)) }
	}
	length := whole(args.Get("length"), "a buffer's length")
	return func() (any, error) { return like.publish(compute.Alloc[T](d.Device, length)) }
}

// publish hands out a new buffer that has b's type and device.
func (b *buffer[T]) publish(made *compute.Buffer[T], err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return publish(&buffer[T]{made, b.device, b.typeName}, object{"length": made.Len()}), nil
}

func (b *buffer[T]) prepare(method string, args js.Value) (*queue, job) {
	return &b.device.queue, b.job(method, args)
}

func (b *buffer[T]) job(method string, args js.Value) job {
	switch method {
	case "read":
		from, to := b.bounds(args)
		checkTransfer((to - from) * sizeOf[T]())
		return func() (any, error) {
			data := make([]T, to-from)
			return toBytes(data, b.Read(context.Background(), from, data))
		}
	case "view":
		from, to := b.bounds(args)
		return func() (any, error) { return b.publish(b.View(from, to)) }
	case "write":
		at, data := whole(args.Get("at"), "the index to write at"), fromBytes[T](args.Get("bytes"))
		return action(func() error { return b.Write(at, data) })
	case "fill":
		value := fromBytes[T](args.Get("bytes"))[0]
		return action(func() error { return b.Fill(value) })
	case "copyFrom":
		source, ok := receivers[args.Get("source").Int()].(*buffer[T])
		// Another device has its own queue, so a copy from there would have no order.
		if !ok || source.device != b.device {
			panic(invalid("a copy needs a buffer of the same type on the same device; otherwise read one and write the other"))
		}
		return action(func() error { return b.CopyFrom(context.Background(), source.Buffer) })
	}
	return action(b.Close)
}

func (b *buffer[T]) bounds(args js.Value) (from, to int) {
	from, to = wholeOr(args.Get("from"), "the start of a range", 0), wholeOr(args.Get("to"), "the end of a range", b.Len())
	if from > to || to > b.Len() {
		panic(invalid("the range from %d to %d is not within the buffer's %d elements", from, to, b.Len()))
	}
	return from, to
}
