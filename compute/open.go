package compute

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// OpenOption is a setting of Open or Devices.
type OpenOption func(*openConfig)

type openConfig struct {
	selector string
	types    DeviceType
	features Features
	platform Platform // preferred
	index    int
	onError  func(error)
	logger   Logger
	cacheDir string
	debug    debugConfig
	mode     string // of the device being opened
}

// Logger takes a driver's messages. A *slog.Logger is one.
type Logger interface {
	Debug(msg string, args ...any)
	Info(msg string, args ...any)
	Warn(msg string, args ...any)
	Error(msg string, args ...any)
}

// Select chooses devices by a selector, in place of TANDEM_DEVICE: a backend
// ("gl", "wgpu", "vk", "cpu"), a backend and an index or mode ("gl:1", "cpu:check"), a
// type ("gpu", "discrete", "integrated", "accelerator", "software"), "all", or part
// of a device's name. An empty selector changes nothing.
func Select(selector string) OpenOption {
	return func(c *openConfig) { c.selector = cmp.Or(selector, c.selector) }
}

// OfType allows only devices of the kinds in a mask. OfType(GPU) refuses software devices.
func OfType(mask DeviceType) OpenOption { return func(c *openConfig) { c.types = mask } }

// Needs allows only devices that have all the features.
func Needs(features Features) OpenOption { return func(c *openConfig) { c.features |= features } }

// Prefer puts first the device at an index of one of Platforms, then
// that platform's other devices. If there are none, the usual order holds.
func Prefer(platform Platform, device int) OpenOption {
	return func(c *openConfig) { c.platform, c.index = platform, device }
}

// OnError has f called, one call at a time and on a goroutine of the device, with
// each failure to compile, each failure of queued work, and the loss of the
// device. The errors are returned as usual too. f may use the device.
func OnError(f func(error)) OpenOption { return func(c *openConfig) { c.onError = f } }

// LogTo sends the driver's messages to a logger. Without it they are dropped.
func LogTo(logger Logger) OpenOption { return func(c *openConfig) { c.logger = logger } }

func newOpenConfig(options []OpenOption) *openConfig {
	c := &openConfig{types: ^DeviceType(0)}
	for _, option := range options {
		if option != nil {
			option(c)
		}
	}
	return c
}

// Open opens the best device that the options, and TANDEM_DEVICE unless Select is
// given, allow. It tries discrete GPUs, other GPUs, accelerators and software
// devices in that order; among equals Vulkan, WebGPU, OpenGL and then the CPU device.
// If Vulkan has the only software driver, the CPU device comes before that.
// If failures leave it only a software device, it warns in the log; see PassedOver.
func Open(ctx context.Context, options ...OpenOption) (*Device, error) {
	ctx, config := orBackground(ctx), newOpenConfig(options)
	config.selector = cmp.Or(config.selector, os.Getenv("TANDEM_DEVICE"))
	found, failures, err := config.choose(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range found {
		config.mode = c.mode
		d, err := open(c.info, config, func(dc driver.Config) (driver.Device, error) {
			dc.Mode = c.mode
			return c.adapter.Open(ctx, dc)
		})
		if err == nil {
			d.notePassedOver(failures)
			return d, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		failures = append(failures, fmt.Errorf("%v: %w", c, err))
	}
	return nil, noDevice("no device could be opened:", nil, failures)
}

// warnAnyway takes Open's warning in a program that has given no logger.
var warnAnyway = func(string) {}

// notePassedOver keeps the failures before d opened, and warns if they left it no GPU.
func (d *Device) notePassedOver(failures []error) {
	if len(failures) == 0 {
		return
	}
	c := d.config
	d.passedOver = noDevice("using "+d.String()+", because:", nil, failures)
	if d.info.Type == CPU && c.selector == "" && c.types&GPU != 0 {
		if d.log(4, d.passedOver.Error()); isNil(c.logger) {
			warnAnyway(d.passedOver.Error())
		}
	}
}

// PassedOver says why Open did not take another device: which backends had none, and which
// devices failed to open. It is nil if nothing failed, and otherwise of the kind ErrNoDevice.
func (d *Device) PassedOver() error {
	if d == nil {
		return nil
	}
	return d.passedOver
}

var typeWords = map[string]DeviceType{
	"gpu": GPU, "discrete": DiscreteGPU, "integrated": IntegratedGPU, "accelerator": Accelerator, "software": CPU,
	"all": ^DeviceType(0),
}

// choose returns the devices that match, best first, and why backends had none.
func (c *openConfig) choose(ctx context.Context) (found []candidate, failures []error, err error) {
	selector := strings.ToLower(strings.TrimSpace(c.selector))
	name, _, _ := strings.Cut(selector, ":")
	linked := backends(name)
	named := slices.IndexFunc(linked, func(b driver.Backend) bool { return b.Name() == name })
	var existing []candidate
	look := func(in []driver.Backend) {
		for _, backend := range in {
			list, err := adaptersOf(ctx, backend)
			if existing = append(existing, list...); err != nil {
				failures = append(failures, err)
			}
		}
	}
	switch {
	case named >= 0: // the others are slow to start, and only a message needs them
		look(linked[named : named+1])
	case slices.Contains(backendOrder, name):
		failures = append(failures, notLinked(name))
	default:
		look(linked)
	}
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	c.rank(existing)
	for _, e := range existing {
		if e.info.Type&c.types != 0 && e.info.Features.Has(c.features) && e.selectedBy(selector, named >= 0) {
			found = append(found, e)
		}
	}
	if len(found) > 0 {
		sort.SliceStable(found, func(i, j int) bool { return found[i].rank < found[j].rank })
		return found, failures, nil
	}
	if len(linked) == 0 {
		failures = []error{notLinked("wgpu")} // which every platform has
	} else if named >= 0 || slices.Contains(backendOrder, name) {
		look(slices.DeleteFunc(linked, func(b driver.Backend) bool { return b.Name() == name }))
	}
	return nil, nil, noDevice(c.wanted(), existing, failures)
}

func notLinked(backend string) error {
	return fmt.Errorf("%s: the program does not link this backend; add: import _ \"github.com/tandem-gpu/tandem/backend_%[1]s\"", backend)
}

// selectedBy reports whether a selector matches, and notes the mode it names.
func (c *candidate) selectedBy(selector string, namesBackend bool) bool {
	if namesBackend {
		_, rest, _ := strings.Cut(selector, ":")
		if slices.Contains(c.info.Modes, rest) {
			c.mode = rest
		}
		return rest == c.mode || rest == strconv.Itoa(c.info.Index)
	}
	if mask, ok := typeWords[selector]; ok {
		return c.info.Type&mask != 0
	}
	return strings.Contains(strings.ToLower(c.info.Name), selector)
}

// typeOrder is the order in which Open tries the kinds of device.
var typeOrder = []DeviceType{DiscreteGPU, OtherGPU, IntegratedGPU, Accelerator, CPU}

// rank takes all the devices, as Prefer's index counts those that do not match too.
func (c *openConfig) rank(existing []candidate) {
	seen := 0
	for i := range existing {
		e := &existing[i]
		kind := e.info.Type
		for j := range existing {
			if kind == OtherGPU && existing[j].info.Type == IntegratedGPU && mayBeOneChip(&e.info, &existing[j].info) {
				kind = IntegratedGPU
			}
		}
		e.rank = slices.IndexFunc(typeOrder, func(t DeviceType) bool { return kind&t != 0 })
		if e.info.Backend == "vk" && kind == CPU && !slices.ContainsFunc(existing, isOtherSoftwareDriver) {
			e.rank++ // the CPU device is far faster
		}
		if e.belongsTo(c.platform) {
			if e.rank -= len(typeOrder); seen == c.index {
				e.rank = -2 * len(typeOrder)
			}
			seen++
		}
	}
}

func isOtherSoftwareDriver(c candidate) bool {
	return c.info.Type == CPU && c.info.Backend != "vk" && c.info.Backend != "cpu"
}

// mayBeOneChip reports whether two backends may be listing the same GPU. Their names
// for it differ, and OpenGL has its PCI ids only on Linux.
func mayBeOneChip(a, b *Info) bool {
	return a.Backend != b.Backend && (a.VendorID == 0 || b.VendorID == 0 || a.VendorID == b.VendorID && a.DeviceID == b.DeviceID)
}

// wanted says what was asked for and not found.
func (c *openConfig) wanted() string {
	what := "no device found"
	if c.selector != "" {
		what += fmt.Sprintf(" that matches %q", c.selector)
	}
	if c.types != ^DeviceType(0) {
		what += " of type " + c.types.String()
	}
	if c.features != 0 {
		what += " with " + strings.Join(c.features.Names(), ", ")
	}
	return what
}
