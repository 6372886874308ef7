//go:build (amd64 || arm64) && !novk

package device

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/tandem-gpu/tandem/backend_vk/internal/hazard"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/internal/rerun"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// open opens the first device.
func open(t *testing.T) *Device {
	t.Helper()
	found, err := Adapters(t.Context())
	prereq.Met(t, err)
	d := must(found[0].Open(t.Context(), driver.Config{})).(*Device)
	t.Cleanup(func() { _ = d.Close() }) // it never fails
	return d
}

// A spy stands between a device and its driver. There is one, since callbacks are never freed.
var spy struct {
	sync.Mutex
	real, stand vk.Device
	calls       map[string]int
	fail        func(name string) vk.Result
}

// watch counts the device's calls from now on, and lets fail answer for them.
func watch(d *Device, fail func(name string) vk.Result) {
	spy.Lock()
	defer spy.Unlock()
	if spy.calls == nil {
		for field, value := range reflect.ValueOf(&spy.stand).Elem().Fields() {
			value.SetUint(uint64(purego.NewCallback(func(a, b, c, d, e, f, g, h, i, j uintptr) uintptr {
				spy.Lock()
				spy.calls[field.Name]++
				result, real := vk.Success, reflect.ValueOf(spy.real).FieldByIndex(field.Index).Uint()
				if spy.fail != nil {
					result = spy.fail(field.Name)
				}
				spy.Unlock()
				if result != vk.Success {
					return uintptr(result)
				}
				answer, _, _ := purego.SyscallN(uintptr(real), a, b, c, d, e, f, g, h, i, j)
				return answer
			})))
		}
	}
	if d.fn != spy.stand {
		spy.real, d.fn = d.fn, spy.stand
	}
	spy.calls, spy.fail = map[string]int{}, fail
}

func calls(name string) int {
	spy.Lock()
	defer spy.Unlock()
	return spy.calls[name]
}

const addShader = `layout(local_size_x = 64) in; buffer B { uint v[]; }; uniform uint amount; void main() { v[gl_GlobalInvocationID.x] += amount; }`

func program(source string) driver.KernelDesc {
	return driver.KernelDesc{Program: must(shaders.Parse("test", source, shaders.Options{}))}
}

// add returns the command that adds 7 to the 64 words at an offset.
func add(k driver.Kernel, b driver.Buffer, offset int64) driver.Command {
	return driver.Command{Kernel: k, Groups: [3]uint32{1, 1, 1}, Bindings: []driver.Binding{{Buffer: b, Offset: offset, Size: 256}, {Data: append([]byte{7}, make([]byte, 15)...)}}}
}

func read(b driver.Buffer) driver.Command {
	return driver.Command{Op: driver.OpRead, Src: b, Size: 256}
}

// run returns the first word of the last command, if that is a read.
func run(d *Device, commands ...driver.Command) (uint32, error) {
	f, err := d.Submit(commands)
	if err != nil {
		return 0, err
	}
	defer f.Release()
	var word [4]byte
	err = f.Wait(context.Background())
	for i, c := range commands {
		if err = errors.Join(err, c.Err); err == nil && c.Op == driver.OpRead {
			err = f.Data(i, 0, word[:])
		}
	}
	return binary.LittleEndian.Uint32(word[:]), err
}

func TestAResultNeedsNoCopy(t *testing.T) {
	d := open(t)
	k, b := must(d.NewKernel(t.Context(), program(strings.Replace(addShader, "+=", "=", 1)))), must(d.NewBuffer(256))
	launch, result := add(k, b, 0), read(b)
	launch.Result, result.Result = true, true
	watch(d, nil)
	if got := must(run(d, launch, result)); got != 7 || calls("CmdCopyBuffer") != 0 {
		t.Errorf("got %d after %d copies, want 7 after none", got, calls("CmdCopyBuffer"))
	}
	// As when the run has gone in an earlier batch.
	must(run(d, launch))
	if got := must(run(d, result)); got != 7 {
		t.Errorf("a read by itself gives %d, want 7", got)
	}
}

func TestARunAndAReadAreOneSubmission(t *testing.T) {
	d := open(t)
	k, b := must(d.NewKernel(t.Context(), program(addShader))), must(d.NewBuffer(256))
	commands, data, rounds := []driver.Command{add(k, b, 0), read(b)}, make([]byte, 256), uint32(0)
	step := func() {
		f := must(d.Submit(commands))
		if rounds++; f.Wait(t.Context()) != nil || f.Data(1, 0, data) != nil || binary.LittleEndian.Uint32(data[252:]) != 7*rounds {
			t.Fatalf("round %d gave %v", rounds, data)
		}
		f.Release()
	}
	// Under the race detector a sync.Pool drops some of what it is given.
	pool := sync.Pool{New: func() any { return new([64]byte) }}
	pooling := testing.AllocsPerRun(1, func() {
		for range 100 {
			pool.Put(pool.Get())
		}
	}) < 5
	if n := testing.AllocsPerRun(100, step); n > 0 && pooling {
		t.Errorf("a round allocates %v times", n)
	}
	watch(d, nil)
	step()
	for name, n := range spy.calls {
		if strings.HasPrefix(name, "Create") || name == "AllocateMemory" || n > 1 && !slices.Contains([]string{"CmdPipelineBarrier", "WaitForFences", "GetFenceStatus"}, name) {
			t.Errorf("a round calls vk%s %d times", name, n)
		}
	}
}

func TestOnlyDependentCommandsHaveBarriers(t *testing.T) {
	d := open(t)
	k, a, b := must(d.NewKernel(t.Context(), program(addShader))), must(d.NewBuffer(512)), must(d.NewBuffer(256))
	batches := []struct {
		commands       []driver.Command
		pending, ended int // the barriers, if the host has not seen the earlier batches end, and if it has
	}{
		{[]driver.Command{{Op: driver.OpClear, Dst: a, Size: 512}, {Op: driver.OpWrite, Dst: b, Data: make([]byte, 256)}}, 0, 0},
		{[]driver.Command{add(k, a, 0), add(k, a, 256), add(k, b, 0)}, 1, 0},
		{[]driver.Command{add(k, a, 0), add(k, a, 0), add(k, b, 0)}, 2, 1},
		{[]driver.Command{read(a), read(a), read(b)}, 2, 1}, // one is for the host
		{[]driver.Command{add(k, a, 256)}, 0, 0},
		{[]driver.Command{add(k, b, 0)}, 1, 0},
	}
	for i, c := range batches {
		watch(d, nil)
		if must(run(d, c.commands...)); calls("CmdPipelineBarrier") != c.ended {
			t.Errorf("batch %d has %d barriers after a wait, want %d", i, calls("CmdPipelineBarrier"), c.ended)
		}
	}
	for i, c := range batches {
		watch(d, nil)
		f := must(d.Submit(c.commands))
		t.Cleanup(func() {
			if err := f.Wait(context.Background()); err != nil {
				t.Error(err)
			}
			f.Release()
		})
		if calls("CmdPipelineBarrier") != c.pending {
			t.Errorf("batch %d has %d barriers, want %d", i, calls("CmdPipelineBarrier"), c.pending)
		}
	}
}

func TestMemoryThatIsNotCoherentIsInvalidated(t *testing.T) {
	d := open(t)
	k, b, large := must(d.NewKernel(t.Context(), program(addShader))), must(d.NewBuffer(256)), make([]byte, 256)
	memory := d.adapter.memory
	for i := range memory.MemoryTypes {
		memory.MemoryTypes[i].PropertyFlags &^= vk.MemoryPropertyHostCoherent
	}
	d.memory.properties = &memory
	watch(d, nil)
	if got := must(run(d, add(k, b, 0), read(b))); got != 7 || calls("InvalidateMappedMemoryRanges") != 1 {
		t.Errorf("got %d, after %d invalidations", got, calls("InvalidateMappedMemoryRanges"))
	}
	if err := d.Read(t.Context(), b, 0, large); err != nil || large[0] != 7 || calls("InvalidateMappedMemoryRanges") != 2 {
		t.Errorf("got %d and %v, after %d invalidations", large[0], err, calls("InvalidateMappedMemoryRanges"))
	}
}

// everything uses each part of the contract once. It stops at the first error, and else checks its results.
func everything(ctx context.Context, d *Device) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = failure.(error)
		}
	}()
	k := must(d.NewKernel(ctx, program(`layout(local_size_x = 1) in; buffer B { float v[]; }; uniform U { float more; }; uniform sampler2D s;
		void main() { v[0] += more + textureLod(s, vec2(0.5), 0.0).x; }`)))
	defer k.Release()
	b := must(d.NewBuffer(256))
	defer b.Release()
	im := must(d.NewImage(driver.ImageDesc{Dim: tree.Dim2D, Format: "r32f", Size: [3]int{1, 1, 1}, Levels: 1}))
	defer im.Release()
	one := []byte{0, 0, 0x80, 0x3f, 15: 0}
	must(0, d.Write(ctx, b, 0, one))
	got := must(run(d, driver.Command{Op: driver.OpBufferToImage, Src: b, Texels: &driver.Texels{Dst: driver.ImagePoint{Image: im}, Size: [3]int{1, 1, 1}, RowPitch: 256}},
		driver.Command{Kernel: k, Timed: true, Groups: [3]uint32{1, 1, 1}, Bindings: []driver.Binding{{Buffer: b, Size: 256}, {Data: one}, {Image: im}}}, read(b)))
	all := make([]byte, 256)
	if must(0, d.Read(ctx, b, 0, all)); got != 0x40400000 || !bytes.Equal(all, []byte{0, 0, 0x40, 0x40, 255: 0}) {
		return errors.New("a wrong result")
	}
	return nil
}

// Each call that can fail does so in turn. After a lack of memory the device works on, and Close leaves nothing either way.
func TestEveryCallFails(t *testing.T) {
	fallible := func(name string) bool {
		return slices.ContainsFunc([]string{"Create", "Allocate", "Bind", "Map", "Reset", "Begin", "End", "QueueSubmit", "GetQuery"},
			func(start string) bool { return strings.HasPrefix(name, start) })
	}
	// Memory is asked for again in smaller blocks, and a batch that could not be made ready early is made when it is needed.
	retried := []string{"AllocateMemory", "CreateFence", "CreateCommandPool", "AllocateCommandBuffers", "ResetCommandPool", "ResetFences", "BeginCommandBuffer", "ResetDescriptorPool"}
	for _, result := range []vk.Result{vk.ErrorOutOfDeviceMemory, vk.ErrorDeviceLost} {
		for nth := 1; ; nth++ {
			found, err := Adapters(t.Context())
			prereq.Met(t, err)
			d, seen, failed := must(found[0].Open(t.Context(), driver.Config{})).(*Device), 0, ""
			watch(d, func(name string) vk.Result {
				if result == vk.ErrorDeviceLost && (name == "QueueSubmit" || name == "WaitForFences") || result != vk.ErrorDeviceLost && fallible(name) {
					if seen++; seen == nth {
						failed = name
						return result
					}
				}
				return vk.Success
			})
			first := everything(t.Context(), d)
			watch(d, nil)
			second := everything(t.Context(), d)
			_ = d.Close() // it never fails
			if failed == "" {
				if first != nil || second != nil || nth < 4 {
					t.Errorf("with no fault in %d calls: %v, %v", nth, first, second)
				}
				break
			}
			switch lost := result == vk.ErrorDeviceLost; {
			case lost && (!errors.Is(first, driver.ErrDeviceLost) || !errors.Is(second, driver.ErrDeviceLost)),
				!lost && (second != nil || !errors.Is(first, driver.ErrOutOfMemory) && (first != nil || !slices.Contains(retried, failed))):
				t.Errorf("after %v from vk%s, call %d: %v, and then %v", result, failed, nth, first, second)
			case d.memory.count != 0:
				t.Errorf("after %v from vk%s, %d blocks are left", result, failed, d.memory.count)
			}
		}
	}
}

func TestABufferIsZeroedAfterAFailedSubmission(t *testing.T) {
	d := open(t)
	dirty := must(d.NewBuffer(256))
	must(run(d, driver.Command{Op: driver.OpWrite, Dst: dirty, Data: bytes.Repeat([]byte{1}, 256)}))
	dirty.Release()
	b := must(d.NewBuffer(256))
	watch(d, func(name string) vk.Result { return map[string]vk.Result{"QueueSubmit": vk.ErrorOutOfHostMemory}[name] })
	_, err := run(d, read(b))
	if watch(d, nil); !errors.Is(err, driver.ErrOutOfMemory) || must(run(d, read(b))) != 0 {
		t.Errorf("after %v, a new buffer shows an old one's bytes", err)
	}
}

func TestOneDimensionalImagesCopyToOthers(t *testing.T) {
	d, size := open(t), [3]int{3, 1, 1}
	b := must(d.NewBuffer(256))
	line := driver.ImagePoint{Image: must(d.NewImage(driver.ImageDesc{Dim: tree.Dim1D, Format: "r8", Size: size, Levels: 1}))}
	plane := driver.ImagePoint{Image: must(d.NewImage(driver.ImageDesc{Dim: tree.Dim2D, Format: "r8", Size: size, Levels: 1}))}
	got := must(run(d, driver.Command{Op: driver.OpWrite, Dst: b, Data: []byte{1, 2, 3, 4}},
		driver.Command{Op: driver.OpBufferToImage, Src: b, Texels: &driver.Texels{Dst: line, Size: size, RowPitch: 256}},
		driver.Command{Op: driver.OpCopyImage, Texels: &driver.Texels{Src: line, Dst: plane, Size: size}},
		driver.Command{Op: driver.OpClear, Dst: b, Size: 256},
		driver.Command{Op: driver.OpImageToBuffer, Dst: b, Texels: &driver.Texels{Src: plane, Size: size, RowPitch: 256}}, read(b)))
	if got != 0x030201 {
		t.Errorf("got %#x", got)
	}
}

// Vulkan wants a view to have the format that the code declares, though lavapipe does not care.
func TestAtomicsThatTheDeviceLacksSeeAnImageAsIntegers(t *testing.T) {
	d, size := open(t), [3]int{1, 1, 1}
	d.adapter.shader &^= vulkan.ShaderImageFloat32AtomicAdd
	k := must(d.NewKernel(t.Context(), program(`layout(local_size_x = 1) in; buffer B { float v[]; }; layout(r32f) uniform image2D heat;
		void main() { imageAtomicExchange(heat, ivec2(0), 1.5); v[0] = imageAtomicExchange(heat, ivec2(0), 0.0); }`)))
	b, im := must(d.NewBuffer(256)), must(d.NewImage(driver.ImageDesc{Dim: tree.Dim2D, Format: "r32f", Size: size, Levels: 1}))
	got := must(run(d, driver.Command{Kernel: k, Groups: [3]uint32{1, 1, 1}, Bindings: []driver.Binding{{Buffer: b, Size: 256}, {Image: im}}}, read(b)))
	if views := im.(*image).views; math.Float32frombits(got) != 1.5 || len(views) != 1 || views[0].format != "r32ui" {
		t.Errorf("got %#x through %v", got, views)
	}
}

func TestUniformsThatDoNotChangeAreBoundOnce(t *testing.T) {
	d := open(t)
	k := must(d.NewKernel(t.Context(), program(strings.Replace(addShader, "uint amount;", "U { uint amount; };", 1))))
	b := must(d.NewBuffer(256))
	other := add(k, b, 0)
	other.Bindings[1].Data[0] = 100
	for round := range uint32(2) {
		watch(d, nil)
		got := must(run(d, add(k, b, 0), add(k, b, 0), other, other, add(k, b, 0), read(b)))
		if got != 221*(round+1) || calls("CmdBindDescriptorSets") != 3 || calls("AllocateDescriptorSets") != 1 {
			t.Errorf("round %d gave %d, after %v", round, got, spy.calls)
		}
	}
}

type binaries struct {
	data map[string][]byte
	puts int
}

func (c *binaries) Get(key string) []byte { return c.data[key] }

func (c *binaries) Put(key string, binary []byte) { c.data[key], c.puts = binary, c.puts+1 }

func TestPipelineCache(t *testing.T) {
	d, cache, desc := open(t), &binaries{data: map[string][]byte{}}, program(addShader)
	desc.Binaries = cache
	for i, wantPuts := range []int{1, 1, 2} {
		b := must(d.NewBuffer(256))
		if got := must(run(d, add(must(d.NewKernel(t.Context(), desc)), b, 0), read(b))); got != 7 || cache.puts != wantPuts {
			t.Errorf("build %d gave %d, and the cache has been written %d times", i, got, cache.puts)
		}
		for _, data := range cache.data {
			data[20] ^= byte(i) // the second time, it becomes another driver's
		}
	}
}

func TestWithNoDriverItSaysWhatToInstall(t *testing.T) {
	t.Setenv("VK_DRIVER_FILES", t.TempDir())
	if rerun.Inside(t) {
		if found, err := Adapters(t.Context()); len(found) > 0 || !strings.Contains(err.Error(), "mesa-vulkan-drivers") {
			t.Errorf("got %v and %v", found, err)
		}
	}
}

// A layer that is missing, or whose settings have been renamed, would pass everything in silence.
func TestTheValidationLayerNoticesAMissingBarrier(t *testing.T) {
	const marker = "TANDEM_TEST_CHILD"
	d := open(t)
	if os.Getenv(marker) != "" {
		k, b := must(d.NewKernel(t.Context(), program(addShader))), must(d.NewBuffer(256))
		must(d.Submit([]driver.Command{add(k, b, 0)}))
		b.(*buffer).history = hazard.History{}
		must(run(d, read(b)))
		return
	}
	child := exec.CommandContext(t.Context(), "../../../scripts/validate-vulkan.sh", os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), marker+"=1")
	if out, err := child.CombinedOutput(); err == nil || !strings.Contains(string(out), "SYNC-HAZARD-READ-AFTER-WRITE") {
		t.Errorf("is the layer installed? %v\n%.2000s", err, out)
	}
}
