//go:build cgo && linux && (amd64 || arm64)

package vulkan

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/prereq"
)

func TestDevicesAgreeWithVulkaninfo(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "vulkaninfo").Output()
	prereq.Met(t, err)
	sections := regexp.MustCompile(`(?m)^GPU\d+:$`).Split(string(out), -1)[1:]
	devices := Devices()
	if len(devices) == 0 || len(devices) != len(sections) {
		t.Fatalf("found %d devices, and vulkaninfo %d", len(devices), len(sections))
	}
	for _, d := range devices {
		i := slices.IndexFunc(sections, func(s string) bool { return field(s, "deviceName") == d.Name })
		if i < 0 {
			t.Fatalf("vulkaninfo has no %q", d.Name)
		}
		compare(t, d, sections[i])
	}
}

func field(section, name string) string {
	if m := regexp.MustCompile(`(?m)^\s*` + name + `\s+= (.*)$`).FindStringSubmatch(section); m != nil {
		return strings.TrimSpace(m[1])
	}
	return ""
}

func compare(t *testing.T, d Device, section string) {
	for name, got := range map[string]string{"driverName": d.DriverName, "driverInfo": d.DriverInfo} {
		if want := field(section, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if got, want := fmt.Sprintf("%d.%d.%d", d.Version[0], d.Version[1], d.Version[2]), field(section, "apiVersion"); !strings.Contains(want, got) {
		t.Errorf("apiVersion is %s, want %s", got, want)
	}
	for name, got := range map[string]int64{
		"vendorID": int64(d.VendorID), "deviceID": int64(d.DeviceID), "maxMemoryAllocationSize": d.MaxAllocation,
		"minSubgroupSize": int64(d.SubgroupSize[0]), "maxSubgroupSize": int64(d.SubgroupSize[1]), "shaderSMCount": int64(d.ComputeUnits),
	} {
		if want, err := strconv.ParseInt(field(section, name), 0, 64); err == nil && got != want {
			t.Errorf("%s is %d, want %d", name, got, want)
		}
	}
	if want, err := strconv.ParseFloat(field(section, "timestampPeriod"), 64); err != nil || d.TickNanos < want*0.999 || d.TickNanos > want*1.001 {
		t.Errorf("timestampPeriod is %v, want %v (%v)", d.TickNanos, want, err)
	}
	if !regexp.MustCompile(fmt.Sprintf(`size\s+= %d .*\n(.*\n){0,3}\s+MEMORY_HEAP_DEVICE_LOCAL_BIT`, d.Memory)).MatchString(section) {
		t.Errorf("vulkaninfo has no local heap of %d bytes", d.Memory)
	}
	var extensions []string
	for _, m := range regexp.MustCompile(`(?m)^\s*(VK_\w+)\s+: extension revision`).FindAllStringSubmatch(section, -1) {
		extensions = append(extensions, m[1])
	}
	if slices.Sort(extensions); !slices.Equal(d.Extensions, extensions) {
		t.Errorf("the extensions are %v, want %v", d.Extensions, extensions)
	}
}
