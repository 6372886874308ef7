package observe

import (
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
)

// Properties returns a device's capabilities and limits as text. What the
// backend could not learn reads "unknown".
func Properties(info *driver.Info) (list []inspect.Property) {
	add := func(group string, pairs ...string) {
		for i := 0; i < len(pairs); i += 2 {
			value := pairs[i+1]
			if value == "" {
				value = "unknown"
			}
			list = append(list, inspect.Property{Group: group, Name: pairs[i], Value: value})
		}
	}
	l, yes := &info.Limits, func(b bool) string { return driver.Known(b).String() }
	add("Identity", "Vendor", info.Vendor, "Driver", info.Driver, "API", info.API.Text, "Language", info.Language.Text,
		"Memory", size(info.GlobalMemory), "Unified memory", info.UnifiedMemory.String(), "ECC", info.ECC.String(),
		"Compute units", known(info.ComputeUnits, ""), "Clock", known(info.ClockMHz, " MHz"))
	add("Capabilities", "Features", names(info.Features.Names()), "Subgroup size", subgroups(info.SubgroupSize), "Matrix units", names(info.MatrixNames()), "GPU timer", yes(info.Timers),
		"Images", yes(info.Images), "Writable 3-D images", yes(info.Writable3D), "Border colour", yes(info.BorderColor),
		"OpenGL interop", yes(info.GLInterop), "Extensions", names(info.Extensions))
	add("Launch limits", "Group size", List(l.GroupSize[:], " × "), "Invocations in a group", known(l.GroupInvocations, ""),
		"Groups in a dispatch", List(l.Groups[:], " × "), "Shared memory", size(int64(l.SharedBytes)),
		"Buffer blocks", known(l.StorageBuffers, ""), "Uniform blocks", known(l.UniformBuffers, ""),
		"Storage images", known(l.StorageImages, ""), "Sampled images", known(l.SampledImages, ""), "Samplers", known(l.Samplers, ""))
	add("Size limits", "Largest buffer", size(l.BufferBytes), "Largest buffer block", size(l.StorageBytes), "Largest uniform block", size(l.UniformBytes),
		"1-D image", known(l.Image1D, ""), "2-D image", known(l.Image2D, ""), "3-D image", known(l.Image3D, ""),
		"Cube image", known(l.ImageCube, ""), "Image layers", known(l.ImageLayers, ""))
	return list
}

// List joins numbers.
func List[T int | int64](numbers []T, separator string) string {
	var text []byte
	for i, n := range numbers {
		if i > 0 {
			text = append(text, separator...)
		}
		text = strconv.AppendInt(text, int64(n), 10)
	}
	return string(text)
}

func known(n int, unit string) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n) + unit
}

func names(list []string) string {
	if len(list) == 0 {
		return "none"
	}
	return strings.Join(list, ", ")
}

func subgroups(sizes [2]int) string {
	if sizes[0] == sizes[1] {
		return known(sizes[0], "")
	}
	return List(sizes[:], " to ")
}

func size(bytes int64) string {
	for i, unit := range [...]string{" GiB", " MiB", " KiB"} {
		if each := int64(1) << (30 - 10*i); bytes >= each {
			return strings.TrimSuffix(strconv.FormatFloat(float64(bytes)/float64(each), 'f', 1, 64), ".0") + unit
		}
	}
	return known(int(bytes), " bytes")
}
