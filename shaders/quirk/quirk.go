// Package quirk lists what drivers are known to get wrong, and says which of it
// applies to a device. A backend names its driver with Of, and the compiler then
// runs only the rewrites that the driver needs.
//
// The package serves authors of backends, and may change in any release.
package quirk

import (
	"math"
	"strconv"
	"strings"
)

// API is the interface through which a driver is given its code.
type API uint8

// The APIs.
const (
	OpenGL API = iota + 1
	Vulkan
	Metal // through native wgpu, as is Direct3D12
	Direct3D12
	OtherAPI // such as a browser's WebGPU, which has a compiler of its own
)

// driver is a set of the drivers whose faults have been searched for.
type driver uint8

const (
	nvidiaGL driver = 1 << iota
	nvidiaVulkan
	llvmpipe
	lavapipe
	swiftShader
	faultless

	nvidia = nvidiaGL | nvidiaVulkan
	mesa   = llvmpipe | lavapipe
)

// version is a hundred times a driver's major version, plus its minor one. It is 0 if unknown.
type version int

// Set holds the quirks of one driver. The zero Set is that of an unknown driver,
// which has every quirk whose workaround is harmless to other drivers.
type Set struct {
	driver  driver
	version version
	direct  bool // no browser stands before it
	tuned   bool // whatever the driver
	route   route
	loops   loops
}

// loops is what is known of a device's budget of loop rounds, beside the table.
type loops uint8

const (
	asListed loops = iota
	unprobed
	unlimited
)

// Hidden returns the quirks of a device whose name a browser hides, and which may be lavapipe.
func Hidden(software bool) Set {
	if software {
		return Set{driver: lavapipe | swiftShader, loops: unprobed}
	}
	return Set{loops: unprobed}
}

// Faultless returns no quirks at all, for a benchmark's baseline.
func Faultless() Set { return Set{driver: faultless} }

// NeedsProbe reports whether only running a long loop can tell if the device has [LoopBudget].
func (s Set) NeedsProbe() bool {
	e := &table[LoopBudget]
	return s.loops == unprobed || s.loops == asListed && s.Has(LoopBudget) && s.version != e.seen
}

// Probed returns the quirks of the device, given whether it ended that loop early. Only Mesa does.
func (s Set) Probed(cut bool) Set {
	switch {
	case !cut:
		s.loops = unlimited
	case s.loops == unprobed:
		return Set{driver: lavapipe}
	}
	return s
}

// Of returns the quirks of a device, from its name and its driver's name and version.
func Of(api API, device, driverName string) Set {
	pick := func(onOpenGL, onVulkan driver) driver {
		if api == OpenGL {
			return onOpenGL
		}
		return onVulkan
	}
	switch {
	case api == Metal || api == Direct3D12:
		return Set{}.Through(api)
	case strings.Contains(device, "zink") && strings.Contains(device, "llvmpipe"):
		return Set{driver: mesa, version: versionAfter(driverName, "Mesa "), direct: api != OtherAPI}
	case strings.Contains(device, "llvmpipe"):
		return Set{driver: pick(llvmpipe, lavapipe), version: versionAfter(driverName, "Mesa "), direct: api != OtherAPI}
	case strings.Contains(strings.ToLower(device), "swiftshader"):
		return Set{driver: swiftShader}
	case api != OtherAPI && strings.HasPrefix(driverName, "NVIDIA "):
		return Set{driver: pick(nvidiaGL, nvidiaVulkan), version: versionAfter(driverName, "NVIDIA "), direct: true}
	}
	return Set{}
}

// versionAfter reads the "22.3" that follows a word in text.
func versionAfter(text, word string) version {
	_, text, _ = strings.Cut(text, word)
	major, rest, _ := strings.Cut(text, ".")
	minor, _, _ := strings.Cut(rest, ".")
	high, _ := strconv.Atoi(major)
	low, _ := strconv.Atoi(minor)
	return version(100*high + min(low, 99))
}

// Has reports whether the driver needs the workaround of q.
func (s Set) Has(q Quirk) bool {
	if q >= firstTranslated {
		return Translates && translated[q-firstTranslated].routes&s.route != 0
	}
	e := &table[q]
	switch {
	case q == LoopBudget && s.loops == unlimited:
		return false
	case s.driver == 0:
		return !e.harmful
	}
	return e.drivers&s.driver != 0 && (s.version == 0 || s.version > e.after && (e.fixed == 0 || s.version < e.fixed))
}

// LoopRounds returns how many rounds all the loops of one thread get, or 0 if there is no limit.
func (s Set) LoopRounds() int {
	if s.Has(LoopBudget) {
		return math.MaxUint16
	}
	return 0
}

// ChecksBuffers reports whether the driver is known to give zero for a load past the end of
// a buffer, and to drop a store there, when it is asked for robust access. The APIs allow
// it to use another element instead, and browsers add code that does.
func (s Set) ChecksBuffers() bool { return s.direct && s.driver&(nvidia|mesa) != 0 }

// Tuned reports whether the device gets the rewrites that serve only speed, such as running several
// invocations in one thread. They pay on NVIDIA's GPUs, and have been measured on no others.
func (s Set) Tuned() bool { return s.tuned || s.driver&nvidia != 0 }

// Tuning returns s with Tuned true, so that any device can test those rewrites.
func (s Set) Tuning() Set {
	s.tuned = true
	return s
}

// Known reports whether the driver is one whose faults have been searched for.
func (s Set) Known() bool { return s.driver != 0 }
