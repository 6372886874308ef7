// Package hardware adds to a backend's description of a GPU what its API does
// not tell: from Linux's system files, and from NVIDIA's management library
// where that is installed. What they lack stays unknown.
package hardware

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// PCI vendor ids.
const (
	amd    = 0x1002
	intel  = 0x8086
	nvidia = 0x10DE
)

var vendors = map[uint32]string{
	0x1002: "AMD", 0x1010: "Imagination", 0x106b: "Apple", 0x10de: "NVIDIA", 0x13b5: "Arm",
	0x1414: "Microsoft", 0x14e4: "Broadcom", 0x5143: "Qualcomm", 0x8086: "Intel", 0x10005: "Mesa",
}

// Vendor names the maker with a PCI or Khronos id, or returns "".
func Vendor(id uint32) string { return vendors[id] }

// SkipDeviceSelection reports whether to turn off Mesa's Vulkan layer for choosing a device. That looks for Wayland,
// and complains on standard error when there is no runtime folder. It stays on if the user is asking it to choose.
func SkipDeviceSelection() bool {
	return os.Getenv("XDG_RUNTIME_DIR")+os.Getenv("MESA_VK_DEVICE_SELECT")+os.Getenv("DRI_PRIME") == ""
}

// Describe adds to info, which has the Name of a real GPU, and its ids if the
// API gives them. node is the device's file under /dev/dri, or empty.
func Describe(info *driver.Info, node string) {
	describeFiles(os.DirFS("/"), node, info)
	if info.VendorID == nvidia || strings.HasPrefix(info.Vendor, "NVIDIA") {
		describeManaged(managedCards(), info)
	}
}

// A card is what NVIDIA's management library says about one GPU.
type card struct {
	name     string
	clockMHz int
	memory   int64
	ecc      driver.Maybe
}

// describeManaged knows the device by its model alone, so it reports only what
// all cards of that model have in common.
func describeManaged(cards []card, info *driver.Info) {
	cards = slices.DeleteFunc(slices.Clone(cards), func(c card) bool { return c.name != info.Name })
	info.ClockMHz = cmp.Or(common(cards, func(c card) int { return c.clockMHz }), info.ClockMHz)
	info.GlobalMemory = cmp.Or(common(cards, func(c card) int64 { return c.memory }), info.GlobalMemory)
	info.ECC = cmp.Or(common(cards, func(c card) driver.Maybe { return c.ecc }), info.ECC)
}

// common returns the value that all cards have, or else the zero value.
func common[T comparable](cards []card, value func(card) T) (none T) {
	if len(cards) == 0 || slices.ContainsFunc(cards, func(c card) bool { return value(c) != value(cards[0]) }) {
		return none
	}
	return value(cards[0])
}

func describeFiles(root fs.FS, node string, info *driver.Info) {
	dir, ok := find(root, node, info)
	if !ok {
		return
	}
	info.VendorID, info.DeviceID = dir.ids()
	switch info.VendorID {
	case amd:
		describeAMD(dir, info)
	case intel:
		info.ClockMHz = int(dir.number("drm/card*/gt_max_freq_mhz"))
		// Intel's integrated graphics is always this function of the root bus.
		if slot := field(dir.text("uevent"), "PCI_SLOT_NAME="); slot != "" {
			setIntegrated(info, strings.HasSuffix(slot, ":00:02.0"))
		}
	case nvidia:
		// NVIDIA's integrated GPUs are the Tegra ones, and say so.
		setIntegrated(info, strings.Contains(info.Name, "Tegra"))
	}
}

// setIntegrated leaves an answer from the API as it is.
func setIntegrated(info *driver.Info, integrated bool) {
	if info.Type&(driver.DiscreteGPU|driver.IntegratedGPU) != 0 {
		return
	}
	info.Type, info.UnifiedMemory = driver.DiscreteGPU, driver.Known(integrated)
	if integrated {
		info.Type = driver.IntegratedGPU
	}
}

func describeAMD(dir folder, info *driver.Info) {
	info.GlobalMemory = cmp.Or(info.GlobalMemory, dir.number("mem_info_vram_total"))
	// Each line is one clock level: "2: 2615Mhz *".
	for _, word := range strings.Fields(strings.ToLower(dir.text("pp_dpm_sclk"))) {
		if digits, ok := strings.CutSuffix(word, "mhz"); ok {
			mhz, _ := strconv.Atoi(digits) // anything else counts as 0
			info.ClockMHz = max(info.ClockMHz, mhz)
		}
	}
	// Only memory chips on a card have a maker, and only with ECC are errors counted.
	if maker := dir.text("mem_info_vram_vendor"); maker != "" && maker != "unknown" {
		setIntegrated(info, false)
	}
	if dir.text("ras/umc_err_count") != "" {
		info.ECC = driver.Yes
	}
}

// find returns the folder of the device, or of another of the same model.
func find(root fs.FS, node string, info *driver.Info) (folder, bool) {
	if dir := (folder{root, "sys/class/drm/" + path.Base(node) + "/device"}); node != "" && dir.text("vendor") != "" {
		return dir, true
	}
	if info.VendorID != 0 {
		paths, _ := fs.Glob(root, "sys/class/drm/renderD*/device") // the pattern is well formed
		for _, p := range paths {
			if vendor, device := (folder{root, p}).ids(); vendor == info.VendorID && device == info.DeviceID {
				return folder{root, p}, true
			}
		}
	}
	dir, ok := nvidiaFolder(root, info.Name)
	return dir, ok && dir.text("vendor") != ""
}

// nvidiaFolder finds a card of the named model through NVIDIA's own kernel
// driver, which makes no DRM node on most servers and in containers.
func nvidiaFolder(root fs.FS, model string) (folder, bool) {
	const gpus = "proc/driver/nvidia/gpus"
	entries, _ := fs.ReadDir(root, gpus) // absent without that driver
	for _, e := range entries {
		if field(folder{root, gpus + "/" + e.Name()}.text("information"), "Model:") == model {
			return folder{root, "sys/bus/pci/devices/" + e.Name()}, true
		}
	}
	return folder{}, false
}

type folder struct {
	root fs.FS
	path string
}

func (f folder) ids() (vendor, device uint32) {
	return uint32(f.number("vendor")), uint32(f.number("device"))
}

// text returns the first file that matches pattern, or "".
func (f folder) text(pattern string) string {
	names, err := fs.Glob(f.root, f.path+"/"+pattern)
	if err != nil || len(names) == 0 {
		return ""
	}
	data, _ := fs.ReadFile(f.root, names[0]) // an unreadable file tells nothing
	return strings.TrimSpace(string(data))
}

// number returns the decimal or hexadecimal number in a file, or 0.
func (f folder) number(pattern string) int64 {
	n, err := strconv.ParseInt(f.text(pattern), 0, 64)
	if err != nil {
		return 0
	}
	return n
}

// field returns the rest of the line that starts with key.
func field(text, key string) string {
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(line, key); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
