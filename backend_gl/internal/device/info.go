//go:build cgo && !darwin

package device

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/backend_gl/internal/glcontext"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/hardware"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// describe describes the device behind the calling thread's context, which is
// c, from source. It changes no OpenGL state.
func describe(source glcontext.Source, c *glcontext.Context) (driver.Info, error) {
	info := driver.Info{
		Name:     deviceName(text(gl.RENDERER)),
		Vendor:   text(gl.VENDOR),
		Type:     driver.OtherGPU,
		API:      parseVersion(text(gl.VERSION)),
		Language: parseVersion(text(gl.SHADING_LANGUAGE_VERSION)),
	}
	if info.API.Text == "" {
		return info, errors.New("the context did not become current; it must not be current on another thread")
	}
	if info.API.Major < 4 || info.API.Major == 4 && info.API.Minor < 3 {
		return info, fmt.Errorf("the context is OpenGL %q, and compute shaders need desktop OpenGL 4.3", info.API.Text)
	}
	info.Platform = driver.Platform{
		Vendor: cmp.Or(c.Vendor, info.Vendor), Name: "OpenGL (" + source.System + ")", Version: cmp.Or(c.Version, info.API.Text),
	}
	info.Driver, info.Profile = driverName(info.API.Text), "core"
	if integer(gl.CONTEXT_PROFILE_MASK)&gl.CONTEXT_COMPATIBILITY_PROFILE_BIT != 0 {
		info.Profile = "compatibility"
	}
	for i := range integer(gl.NUM_EXTENSIONS) {
		info.Extensions = append(info.Extensions, gl.GoStr(gl.GetStringi(gl.EXTENSIONS, uint32(i))))
	}
	info.Extensions = append(info.Extensions, c.Extensions...)
	slices.Sort(info.Extensions)

	describeCore(&info)
	describeFeatures(&info)
	if source.Software || isSoftware(info.Name) {
		describeSoftware(&info)
	} else {
		describeHardware(&info, source.Node)
	}
	info.Quirks = quirk.Of(quirk.OpenGL, info.Name, info.Driver)
	if info.Quirks.Has(quirk.FlushedDoubles) {
		info.Features &^= tree.FeatureDouble
	}
	info.Limits = limits(&info)
	return info, nil
}

// describeCore sets what OpenGL 4.3 guarantees.
func describeCore(info *driver.Info) {
	info.Available, info.CompilerAvailable = driver.Yes, driver.Yes
	info.Images, info.Writable3D, info.BorderColor, info.GLInterop = true, true, true, true
	// Buffers hold data in the byte order of the program.
	info.LittleEndian = driver.Known(binary.NativeEndian.Uint16([]byte{1, 0}) == 1)
	var timerBits int32
	gl.GetQueryiv(gl.TIMESTAMP, gl.QUERY_COUNTER_BITS, &timerBits)
	info.Timers = timerBits > 0
	info.Queue.Profiling = info.Timers
}

// featureExtensions lists, for each optional feature, the extensions of which
// the generated code needs one.
var featureExtensions = map[tree.Features][]string{
	tree.FeatureHalf:         {"GL_NV_gpu_shader5", "GL_AMD_gpu_shader_half_float"},
	tree.FeatureInt64:        {"GL_ARB_gpu_shader_int64"},
	tree.FeatureInt16:        {"GL_NV_gpu_shader5", "GL_AMD_gpu_shader_int16"},
	tree.FeatureInt8:         {"GL_NV_gpu_shader5"},
	tree.FeatureFloatAtomics: {"GL_NV_shader_atomic_float"},
	tree.FeatureInt64Atomics: {"GL_NV_shader_atomic_int64"},
}

func describeFeatures(info *driver.Info) {
	has := func(extension string) bool { return slices.Contains(info.Extensions, extension) }
	info.Features = tree.FeatureDouble | tree.FeatureImageAtomics
	for feature, extensions := range featureExtensions {
		if slices.ContainsFunc(extensions, has) {
			info.Features |= feature
		}
	}
	if has("GL_KHR_shader_subgroup") {
		size := integer(gl.SUBGROUP_SIZE_KHR)
		info.SubgroupSize = [2]int{size, size}
		const basicToQuad = 0xFF // the extension's eight kinds of operation
		if integer(gl.SUBGROUP_SUPPORTED_STAGES_KHR)&gl.COMPUTE_SHADER_BIT != 0 &&
			integer(gl.SUBGROUP_SUPPORTED_FEATURES_KHR)&basicToQuad == basicToQuad {
			info.Features |= tree.FeatureSubgroups
		}
	}
}

func isSoftware(name string) bool {
	return slices.ContainsFunc([]string{"llvmpipe", "softpipe", "SwiftShader", "Microsoft Basic Render"},
		func(s string) bool { return strings.Contains(name, s) })
}

func describeSoftware(info *driver.Info) {
	info.Type, info.UnifiedMemory, info.DedicatedShared = driver.CPU, driver.Yes, driver.No
	info.AddressBits = strconv.IntSize
	// llvmpipe names the width of its vectors: "llvmpipe (LLVM 15.0.6, 256 bits)".
	if _, tail, ok := strings.Cut(info.Name, ", "); ok {
		if bits, err := strconv.Atoi(strings.TrimSuffix(tail, " bits)")); err == nil {
			info.VectorWidths = map[string]int{"float": bits / 32, "int": bits / 32, "double": bits / 64}
		}
	}
}

func describeHardware(info *driver.Info, node string) {
	hardware.Describe(info, node)
	if slices.Contains(info.Extensions, "GL_NVX_gpu_memory_info") && info.GlobalMemory == 0 {
		const dedicatedKiB = 0x9047 // GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX
		info.GlobalMemory = int64(integer(dedicatedKiB)) << 10
	}
	if slices.Contains(info.Extensions, "GL_NV_shader_thread_group") {
		warp := integer(gl.WARP_SIZE_NV)
		info.ComputeUnits, info.SubgroupSize = integer(gl.SM_COUNT_NV), [2]int{warp, warp}
		info.DedicatedShared = driver.Yes // each multiprocessor has its own
	}
	if slices.Contains(info.Extensions, "GL_NV_shader_buffer_load") {
		info.AddressBits = 64 // the extension's GPU addresses
	}
}

func limits(info *driver.Info) driver.Limits {
	textures := integer(gl.MAX_COMPUTE_TEXTURE_IMAGE_UNITS)
	l := driver.Limits{
		GroupSize:        triple(gl.MAX_COMPUTE_WORK_GROUP_SIZE),
		GroupInvocations: integer(gl.MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
		Groups:           triple(gl.MAX_COMPUTE_WORK_GROUP_COUNT),
		SharedBytes:      integer(gl.MAX_COMPUTE_SHARED_MEMORY_SIZE),
		StorageBytes:     min(large(gl.MAX_SHADER_STORAGE_BLOCK_SIZE), math.MaxInt) &^ 3,
		UniformBytes:     min(large(gl.MAX_UNIFORM_BLOCK_SIZE), math.MaxInt) &^ 15,
		StorageBuffers:   min(integer(gl.MAX_COMPUTE_SHADER_STORAGE_BLOCKS), integer(gl.MAX_SHADER_STORAGE_BUFFER_BINDINGS)),
		UniformBuffers:   integer(gl.MAX_COMPUTE_UNIFORM_BLOCKS),
		SampledImages:    textures,
		Samplers:         textures,
		StorageImages:    min(integer(gl.MAX_COMPUTE_IMAGE_UNIFORMS), integer(gl.MAX_IMAGE_UNITS)),
		Image1D:          integer(gl.MAX_TEXTURE_SIZE),
		Image2D:          integer(gl.MAX_TEXTURE_SIZE),
		Image3D:          integer(gl.MAX_3D_TEXTURE_SIZE),
		ImageCube:        integer(gl.MAX_CUBE_MAP_TEXTURE_SIZE),
		ImageLayers:      integer(gl.MAX_ARRAY_TEXTURE_LAYERS),
	}
	// OpenGL states no largest buffer.
	l.BufferBytes = max(l.StorageBytes, math.MaxInt32&^3)
	if !info.Quirks.Has(quirk.SignedSizes) {
		l.BufferBytes = min(max(l.BufferBytes, info.GlobalMemory), math.MaxInt&^3)
	}
	l.LoopRounds = info.Quirks.LoopRounds()
	return l
}

// deviceName drops the bus and instruction set that NVIDIA appends, as in
// "NVIDIA H200/PCIe/SSE2", so that the name is the one that other APIs give.
func deviceName(renderer string) string {
	name, _, _ := strings.Cut(renderer, "/PCI")
	return name
}

// parseVersion reads a string that starts with "major.minor".
func parseVersion(s string) driver.Version {
	v := driver.Version{Text: s}
	if _, err := fmt.Sscanf(s, "%d.%d", &v.Major, &v.Minor); err != nil {
		return driver.Version{Text: s}
	}
	return v
}

// driverName returns the vendor's part of a GL_VERSION string.
func driverName(version string) string {
	_, rest, _ := strings.Cut(version, " ")
	for _, noise := range []string{"(Core Profile)", "(Compatibility Profile)", "Core Profile Context", "- "} {
		rest = strings.TrimSpace(strings.TrimPrefix(rest, noise))
	}
	return rest
}

func text(name uint32) string { return gl.GoStr(gl.GetString(name)) }

func large(name uint32) int64 {
	var v int64
	gl.GetInteger64v(name, &v)
	return v
}

func integer(name uint32) int { return int(min(large(name), math.MaxInt32)) }

func triple(name uint32) (v [3]int) {
	for axis := range v {
		var n int64
		gl.GetInteger64i_v(name, uint32(axis), &n)
		// Some drivers answer 2³²−1 through a signed field.
		v[axis] = int(min(uint32(n), math.MaxInt32))
	}
	return v
}
