package compute

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// fakeBackend lists made-up devices, or says why it has none.
type fakeBackend struct {
	name     string
	adapters []driver.Adapter
	err      error
	looks    int
}

func (b *fakeBackend) Name() string { return b.name }

func (b *fakeBackend) Adapters(context.Context) ([]driver.Adapter, error) {
	b.looks++
	return b.adapters, b.err
}

// fakeAdapter opens a CPU device under another description, or fails to.
type fakeAdapter struct {
	driver.Device
	info  Info
	err   error
	opens int
}

func (a *fakeAdapter) Info() Info { return a.info }

func (a *fakeAdapter) Open(ctx context.Context, config driver.Config) (_ driver.Device, err error) {
	if a.opens++; a.err != nil {
		return nil, a.err
	}
	adapters, _ := cpuBackend.Adapters(ctx)
	opened := *a
	opened.Device, err = adapters[0].Open(ctx, config)
	opened.info.Limits = adapters[0].Info().Limits
	return &opened, err
}

var cpuBackend = driver.Backends()[slices.IndexFunc(driver.Backends(), func(b driver.Backend) bool { return b.Name() == "cpu" })]

func adapter(name, platform string, kind DeviceType, features Features) *fakeAdapter {
	return &fakeAdapter{info: Info{Name: name, Type: kind, Features: features, Platform: driver.Platform{Vendor: platform + " Inc.", Name: platform}}}
}

// link makes these the program's backends for one test.
func link(t *testing.T, list ...driver.Backend) {
	t.Setenv("TANDEM_DEVICE", "")
	linkedBackends = func() []driver.Backend { return slices.Clone(list) }
	t.Cleanup(func() { linkedBackends = driver.Backends })
}

// machine links backends in an order that is not Open's, with devices likewise.
func machine(t *testing.T) (gl, wgpu *fakeBackend) {
	gl = &fakeBackend{name: "gl", adapters: []driver.Adapter{
		adapter("llvmpipe", "Mesa", CPU, FeatureDouble),
		adapter("Iris", "Mesa", IntegratedGPU, 0),
		adapter("Radeon", "Mesa", DiscreteGPU, FeatureDouble|FeatureHalf),
		adapter("Mystery", "Other", OtherGPU, 0),
	}}
	wgpu = &fakeBackend{name: "wgpu", adapters: []driver.Adapter{
		adapter("lavapipe", "Vulkan", CPU, 0),
		adapter("Tensor", "Vulkan", Accelerator, FeatureHalf),
		adapter("Radeon", "Vulkan", DiscreteGPU, 0),
	}}
	link(t, cpuBackend, gl, wgpu)
	return gl, wgpu
}

func opened(t *testing.T, options ...OpenOption) string {
	t.Helper()
	d, err := Open(t.Context(), options...)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	return d.Info().Selector()
}

func TestSelection(t *testing.T) {
	machine(t)
	platforms := Platforms(t.Context())
	mesa := platforms[slices.IndexFunc(platforms, func(p Platform) bool { return p.Name == "Mesa" })]
	for i, c := range []struct {
		options []OpenOption
		want    string
	}{
		{nil, "wgpu:2 gl:2 gl:3 gl:1 wgpu:1 wgpu:0 gl:0 cpu:0"},
		{[]OpenOption{OfType(GPU)}, "wgpu:2 gl:2 gl:3 gl:1"},
		{[]OpenOption{OfType(IntegratedGPU | CPU)}, "gl:1 wgpu:0 gl:0 cpu:0"},
		{[]OpenOption{Needs(FeatureDouble)}, "gl:2 gl:0 cpu:0"},
		{[]OpenOption{Needs(FeatureDouble), Needs(FeatureHalf), OfType(GPU)}, "gl:2"},
		{[]OpenOption{Select("gl")}, "gl:2 gl:3 gl:1 gl:0"},
		{[]OpenOption{Select(" GL:1 "), Select("")}, "gl:1"},
		{[]OpenOption{Select("cpu:check")}, "cpu:0"},
		{[]OpenOption{Select("software")}, "wgpu:0 gl:0 cpu:0"},
		{[]OpenOption{Select("accelerator")}, "wgpu:1"},
		{[]OpenOption{Select("ADEO")}, "wgpu:2 gl:2"},
		{[]OpenOption{Prefer(mesa, 0)}, "gl:0 gl:2 gl:1 wgpu:2 gl:3 wgpu:1 wgpu:0 cpu:0"},
		{[]OpenOption{Prefer(mesa, 1), OfType(GPU)}, "gl:1 gl:2 wgpu:2 gl:3"},
		{[]OpenOption{Prefer(mesa, 9), OfType(GPU)}, "gl:2 gl:1 wgpu:2 gl:3"},
		{[]OpenOption{Prefer(Platform{}, 0), OfType(GPU), nil}, "wgpu:2 gl:2 gl:3 gl:1"},
	} {
		list, err := Devices(t.Context(), c.options...)
		var got []string
		for _, info := range list {
			got = append(got, info.Selector())
		}
		if strings.Join(got, " ") != c.want || opened(t, c.options...) != got[0] {
			t.Errorf("case %d: got %v and %v, want %s", i, got, err, c.want)
		}
	}
}

func TestAGPUOfUnknownKindRanksAsTheSameChipDoesElsewhere(t *testing.T) {
	for _, c := range []struct {
		vendor, device uint32
		want           string
	}{{0, 0, "wgpu:0"}, {0x1002, 0x1636, "wgpu:0"}, {0x1002, 0x6798, "gl:0"}, {0x10de, 0x1636, "gl:0"}} {
		unknown, integrated := adapter("Radeon (renoir)", "Mesa", OtherGPU, 0), adapter("Radeon (RADV)", "Vulkan", IntegratedGPU, 0)
		unknown.info.VendorID, unknown.info.DeviceID = c.vendor, c.device
		integrated.info.VendorID, integrated.info.DeviceID = 0x1002, 0x1636
		link(t, &fakeBackend{name: "gl", adapters: []driver.Adapter{unknown}}, &fakeBackend{name: "wgpu", adapters: []driver.Adapter{integrated}})
		if got := opened(t); got != c.want {
			t.Errorf("with the ids %x:%x opened %s, want %s", c.vendor, c.device, got, c.want)
		}
	}
}

func TestVulkanComesFirstOnTheSameHardware(t *testing.T) {
	on := func(name string, kind DeviceType) driver.Backend {
		return &fakeBackend{name: name, adapters: []driver.Adapter{adapter("Radeon", name, kind, 0)}}
	}
	for i, c := range []struct {
		vk    DeviceType
		other driver.Backend
		want  string
	}{
		{DiscreteGPU, on("wgpu", DiscreteGPU), "vk:0"}, {DiscreteGPU, on("gl", DiscreteGPU), "vk:0"},
		{DiscreteGPU, on("gl", OtherGPU), "vk:0"}, {IntegratedGPU, on("gl", OtherGPU), "vk:0"}, {CPU, on("wgpu", CPU), "vk:0"},
		{IntegratedGPU, on("gl", DiscreteGPU), "gl:0"}, {CPU, on("wgpu", IntegratedGPU), "wgpu:0"}, {IntegratedGPU, cpuBackend, "vk:0"}, {CPU, cpuBackend, "cpu:0"},
	} {
		if link(t, on("vk", c.vk), c.other); opened(t) != c.want {
			t.Errorf("case %d: opened %s, want %s", i, opened(t), c.want)
		}
	}
}

func TestOpenSaysWhyItPassedOverGPUs(t *testing.T) {
	broken := adapter("Radeon", "Mesa", DiscreteGPU, 0)
	broken.err = errors.New("it is busy")
	gl := &fakeBackend{name: "gl", adapters: []driver.Adapter{broken}}
	link(t, cpuBackend, gl, &fakeBackend{name: "wgpu", err: errors.New("built without cgo")})
	open := func(options ...OpenOption) (logged string, passedOver error) {
		var log strings.Builder
		d, err := Open(t.Context(), append(options, LogTo(slog.New(slog.NewTextHandler(&log, nil))))...)
		if err != nil {
			t.Fatal(err)
		}
		defer d.Close()
		return log.String(), d.PassedOver()
	}
	logged, why := open()
	for _, words := range []string{"cpu:0", "wgpu: built without cgo", "it is busy"} {
		if !errors.Is(why, broken.err) || !strings.Contains(why.Error(), words) || !strings.Contains(logged, words) || !strings.Contains(logged, "WARN") {
			t.Errorf("want %q in %v and in the log: %s", words, why, logged)
		}
	}
	if logged, why = open(Select("cpu")); logged != "" || why != nil {
		t.Errorf("the CPU device was asked for, yet: %v, and the log has %q", why, logged)
	}
	broken.err = nil
	if logged, why = open(); logged != "" || why == nil {
		t.Errorf("a GPU opened: %v, and the log has %q", why, logged)
	}
}

func TestSelectOutranksTheEnvironment(t *testing.T) {
	_, wgpu := machine(t)
	t.Setenv("TANDEM_DEVICE", "gl:1")
	if got := opened(t) + " " + opened(t, Select("cpu")); got != "gl:1 cpu:0" || wgpu.looks > 0 {
		t.Errorf("opened %s, and looked at another backend %d times", got, wgpu.looks)
	}
}

func refusal(t *testing.T, words []string, options ...OpenOption) error {
	t.Helper()
	_, err := Open(t.Context(), options...)
	if !errors.Is(err, ErrNoDevice) {
		t.Fatalf("got %v", err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the message lacks %q:\n%v", word, err)
		}
	}
	return err
}

func TestOpenFallsBackAndGivesEveryReason(t *testing.T) {
	gl, wgpu := machine(t)
	busy := errors.New("busy")
	wgpu.adapters, wgpu.err = nil, errors.New("install a Vulkan driver\nor Mesa")
	for _, want := range []int{2, 3, 1} {
		if got := opened(t, OfType(GPU)); got != fmt.Sprint("gl:", want) {
			t.Fatalf("opened %s, want gl:%d", got, want)
		}
		gl.adapters[want].(*fakeAdapter).err = busy
	}
	words := []string{"\n  wgpu: install a Vulkan driver\n    or Mesa", "Radeon (discrete GPU): busy", "Mystery (GPU): busy", "Iris (integrated GPU): busy"}
	if err := refusal(t, words, OfType(GPU)); !errors.Is(err, busy) {
		t.Error("the cause is not wrapped")
	}
	if got := opened(t); got != "gl:0" {
		t.Errorf("with software allowed, opened %s", got)
	}
}

func TestAFailedSelectionListsWhatExists(t *testing.T) {
	gl, _ := machine(t)
	all := []string{"gl:0  llvmpipe (software)", "wgpu:2  Radeon (discrete GPU)", "cpu:0  Tandem CPU"}
	for _, selector := range []string{"geforce", "gl:4", "gl:-1", "cpu:cheque", "100%d"} {
		_ = refusal(t, append(all, fmt.Sprintf("matches %q", selector)), Select(selector))
	}
	_ = refusal(t, append(all, "of type accelerator with double"), OfType(Accelerator), Needs(FeatureDouble))
	link(t, gl)
	_ = refusal(t, []string{`import _ "github.com/tandem-gpu/tandem/backend_cpu"`, all[0]}, Select("cpu"))
	link(t)
	_ = refusal(t, []string{`import _ "github.com/tandem-gpu/tandem/backend_wgpu"`})
}

func TestPlatformsLookAfreshAndOpenNothing(t *testing.T) {
	gl, wgpu := machine(t)
	describe := func() (text string) {
		for _, p := range Platforms(t.Context())[:3] {
			text += fmt.Sprintf("%s/%s/%s:%d:%v ", p.Backend, p.Vendor, p.Name, len(p.Devices), errors.Is(p.Err, ErrNoDevice))
		}
		return text
	}
	if got := describe(); got != "wgpu/Vulkan Inc./Vulkan:3:false gl/Mesa Inc./Mesa:3:false gl/Other Inc./Other:1:false " {
		t.Error(got)
	}
	gl.adapters, wgpu.adapters = gl.adapters[1:], nil
	if got := describe(); got != "wgpu//:0:true gl/Mesa Inc./Mesa:2:false gl/Other Inc./Other:1:false " {
		t.Error(got)
	}
	if slices.ContainsFunc(gl.adapters, func(a driver.Adapter) bool { return a.(*fakeAdapter).opens > 0 }) {
		t.Error("a device was opened")
	}
}
