//go:build cgo && !darwin

package device

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/shaders"
	shader "github.com/tandem-gpu/tandem/shaders/resource"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func firstAdapter(t *testing.T) driver.Adapter {
	t.Helper()
	adapters, err := Adapters(t.Context())
	prereq.Met(t, err)
	return adapters[0]
}

func openDevice(t *testing.T) *Device {
	t.Helper()
	config := driver.Config{Log: func(_ int, message string) { t.Log("driver:", message) }, Lost: func(error) {}}
	d := must(firstAdapter(t).Open(t.Context(), config)).(*Device)
	t.Cleanup(func() { _ = d.Close() })
	return d
}

// onBothPaths runs a test with the driver's extensions, and as on plain 4.3.
func onBothPaths(t *testing.T, test func(t *testing.T, d *Device)) {
	t.Run("extended", func(t *testing.T) { test(t, openDevice(t)) })
	t.Run("plain", func(t *testing.T) {
		d := openDevice(t)
		d.thread.Do(func() { d.can.persistent, d.can.clearTexture, d.can.readSubImage = false, false, false })
		test(t, d)
	})
}

// submit runs commands, and returns what the reads among them read.
func submit(t *testing.T, d *Device, commands ...driver.Command) (reads [][]byte) {
	t.Helper()
	fence := must(d.Submit(commands))
	defer fence.Release()
	if err := fence.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	for i, c := range commands {
		if c.Op == driver.OpRead {
			reads = append(reads, make([]byte, c.Size))
			if err := fence.Data(i, 0, reads[len(reads)-1]); err != nil {
				t.Fatal(err)
			}
		}
	}
	return reads
}

const addSource = `#version 430
layout(local_size_x = 4) in;
layout(std430, binding = 0) buffer B { uint v[]; };
layout(std140, binding = 0) uniform U { uint add; };
void main() { v[gl_GlobalInvocationID.x] = v[gl_GlobalInvocationID.x] * 3u + add; }
`

// addKernel builds source, which has the bindings of addSource.
func addKernel(t *testing.T, d *Device, source string, cache driver.BinaryCache) (*kernel, error) {
	code := &shaders.Code{Text: source, Slots: []shader.Slot{{Role: shader.RoleStorage}, {Resource: 1, Role: shader.RoleUniform}}}
	k := d.describeKernel(code, []shader.Resource{{Written: true}, {}})
	return k, k.build(t.Context(), cache)
}

// add is a dispatch of addKernel on the first four numbers of b.
func add(k *kernel, b driver.Buffer, n uint32) driver.Command {
	bindings := []driver.Binding{{Buffer: b, Size: 16}, {Data: words(n, 0, 0, 0)}}
	return driver.Command{Op: driver.OpDispatch, Kernel: k, Bindings: bindings, Groups: [3]uint32{1, 1, 1}}
}

func read(b driver.Buffer, size int) driver.Command {
	return driver.Command{Op: driver.OpRead, Src: b, Size: int64(size)}
}

func words(v ...uint32) []byte { return must(binary.Append(nil, binary.LittleEndian, v)) }

func four(v uint32) []byte { return slices.Repeat(words(v), 4) }

func noise(n int) []byte {
	b := make([]byte, n)
	must(rand.NewChaCha8([32]byte{byte(n)}).Read(b))
	return b
}
