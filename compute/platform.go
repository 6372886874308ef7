package compute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

type (
	// Info describes a device. A number or text that the backend cannot learn is
	// zero or empty.
	Info = driver.Info
	// Limits are what a device allows.
	Limits = driver.Limits
	// DeviceType is a kind of device, or a mask of kinds.
	DeviceType = driver.Type
	// Maybe is a capability that a backend may not be able to learn.
	Maybe = driver.Maybe
	// Features is a set of the optional parts of GLSL.
	Features = tree.Features
	// MatrixShape is the sizes and types of a product of cooperative matrices.
	MatrixShape = tree.MatrixShape
)

// The kinds of device. OtherGPU is hardware of which the driver does not say
// whether it is discrete or integrated; GPU is the mask of all three.
const (
	DiscreteGPU   = driver.DiscreteGPU
	IntegratedGPU = driver.IntegratedGPU
	OtherGPU      = driver.OtherGPU
	GPU           = driver.GPU
	Accelerator   = driver.Accelerator
	CPU           = driver.CPU
)

// The values of a Maybe.
const (
	Unknown = driver.Unknown
	No      = driver.No
	Yes     = driver.Yes
)

// The features.
const (
	FeatureDouble       = tree.FeatureDouble
	FeatureHalf         = tree.FeatureHalf
	FeatureInt64        = tree.FeatureInt64
	FeatureInt16        = tree.FeatureInt16
	FeatureInt8         = tree.FeatureInt8
	FeatureSubgroups    = tree.FeatureSubgroups
	FeatureFloatAtomics = tree.FeatureFloatAtomics
	FeatureImageAtomics = tree.FeatureImageAtomics
	FeatureInt64Atomics = tree.FeatureInt64Atomics

	FeatureCooperativeMatrix = tree.FeatureCooperativeMatrix
)

// Platform is a driver, reached through one backend, and its devices.
type Platform struct {
	Backend               string
	Vendor, Name, Version string
	Devices               []Info
	// Err says why a backend has no device, and what to install. Such a backend
	// has one Platform, with only Backend and Err set.
	Err error
}

// Platforms lists the platforms of every linked backend, without opening a
// device. Each call looks afresh.
func Platforms(ctx context.Context) []Platform {
	var list []Platform
	for _, backend := range backends("") {
		found, err := adaptersOf(orBackground(ctx), backend)
		if err != nil {
			list = append(list, Platform{Backend: backend.Name(), Err: fault.Wrap(ErrNoDevice, err)})
		}
		for _, c := range found {
			i := slices.IndexFunc(list, c.belongsTo)
			if i < 0 {
				p := Platform{Backend: c.info.Backend, Vendor: c.info.Platform.Vendor, Name: c.info.Platform.Name, Version: c.info.Platform.Version}
				i, list = len(list), append(list, p)
			}
			list[i].Devices = append(list[i].Devices, c.info)
		}
	}
	return list
}

// Devices lists the devices that match the options, in the order in which Open
// would try them, without opening one. It ignores TANDEM_DEVICE. If none matches,
// the error is Open's.
func Devices(ctx context.Context, options ...OpenOption) ([]Info, error) {
	found, _, err := newOpenConfig(options).choose(orBackground(ctx))
	list := make([]Info, len(found))
	for i, c := range found {
		list[i] = c.info
	}
	return list, err
}

// backendOrder breaks ties between devices of one type. Backends that it does not
// name come first.
var backendOrder = []string{"vk", "wgpu", "gl", "cpu"}

// linkedBackends is a variable so that tests can make up a machine.
var linkedBackends = driver.Backends

// backends leaves out those that start another program, unless one is named.
func backends(named string) []driver.Backend {
	list := slices.DeleteFunc(slices.Clone(linkedBackends()), func(b driver.Backend) bool {
		_, costly := b.(driver.OnRequest)
		return costly && b.Name() != named
	})
	sort.SliceStable(list, func(i, j int) bool {
		return slices.Index(backendOrder, list[i].Name()) < slices.Index(backendOrder, list[j].Name())
	})
	return list
}

// candidate is a device that could be opened.
type candidate struct {
	adapter driver.Adapter
	info    Info
	mode    string
	rank    int // Open tries the lowest first
}

func (c candidate) belongsTo(p Platform) bool {
	return c.info.Backend == p.Backend && c.info.Platform == driver.Platform{Vendor: p.Vendor, Name: p.Name, Version: p.Version}
}

func (c candidate) String() string {
	kind := c.info.Type.String()
	if c.info.Type == CPU { // the selector "cpu" is a backend
		kind = "software"
	}
	return fmt.Sprintf("%s  %s (%s)", c.info.Selector(), c.info.Name, kind)
}

func adaptersOf(ctx context.Context, backend driver.Backend) ([]candidate, error) {
	adapters, err := backend.Adapters(ctx)
	if len(adapters) == 0 {
		if err == nil {
			err = errors.New("found no device")
		}
		return nil, fmt.Errorf("%s: %w", backend.Name(), err)
	}
	found := make([]candidate, len(adapters))
	for i, a := range adapters {
		found[i] = candidate{adapter: a, info: a.Info()}
		found[i].info.Backend, found[i].info.Index = backend.Name(), i
	}
	return found, nil
}

// noDevice returns the error that lists what exists and why backends failed.
func noDevice(what string, existing []candidate, failures []error) error {
	format, args := "%s", []any{what}
	for _, err := range failures {
		format, args = format+"\n  %w", append(args, indented{err})
	}
	if len(existing) > 0 {
		var list strings.Builder
		for _, c := range existing {
			list.WriteString("\n  " + c.String())
		}
		format, args = format+"\nthese devices exist:%s", append(args, list.String())
	}
	return errorf(ErrNoDevice, format, args...)
}

// indented sets an error's further lines under its first, as an item of a list.
type indented struct{ error }

func (e indented) Error() string { return strings.ReplaceAll(e.error.Error(), "\n", "\n    ") }

func (e indented) Unwrap() error { return e.error }
