package hardware

import (
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/tandem-gpu/tandem/compute/driver"
)

func TestDescribe(t *testing.T) {
	const drm = "sys/class/drm/renderD"
	root := fstest.MapFS{}
	for name, text := range map[string]string{
		drm + "128/device/vendor": "0x1002\n", drm + "128/device/device": "0x73bf\n",
		drm + "128/device/mem_info_vram_total":  "17163091968\n",
		drm + "128/device/mem_info_vram_vendor": "samsung\n",
		drm + "128/device/pp_dpm_sclk":          "0: 500Mhz *\n1: 2575Mhz\n",

		drm + "129/device/vendor": "0x8086\n", drm + "129/device/device": "0x9a49\n",
		drm + "129/device/uevent":                    "DRIVER=i915\nPCI_SLOT_NAME=0000:00:02.0\n",
		drm + "129/device/drm/card1/gt_max_freq_mhz": "1300\n",

		"proc/driver/nvidia/gpus/0000:18:00.0/information": "Model: \t\t NVIDIA H200\nIRQ: \t\t 16\n",
		"sys/bus/pci/devices/0000:18:00.0/vendor":          "0x10de\n",
		"sys/bus/pci/devices/0000:18:00.0/device":          "0x2335\n",
	} {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	for node, want := range map[string]driver.Info{
		"/dev/dri/renderD128": {
			VendorID: 0x1002, DeviceID: 0x73bf, Type: driver.DiscreteGPU, UnifiedMemory: driver.No,
			GlobalMemory: 17163091968, ClockMHz: 2575,
		},
		"/dev/dri/renderD129": {VendorID: 0x8086, DeviceID: 0x9a49, Type: driver.IntegratedGPU, UnifiedMemory: driver.Yes, ClockMHz: 1300},
		"":                    {Name: "NVIDIA H200", VendorID: 0x10de, DeviceID: 0x2335, Type: driver.DiscreteGPU, UnifiedMemory: driver.No},
		"/dev/dri/renderD130": {Name: "another card"},
	} {
		got := driver.Info{Name: want.Name}
		if describeFiles(root, node, &got); !reflect.DeepEqual(got, want) {
			t.Errorf("%q:\n got %+v\nwant %+v", node, got, want)
		}
		got = driver.Info{Name: want.Name, VendorID: want.VendorID, DeviceID: want.DeviceID}
		if describeFiles(root, "", &got); !reflect.DeepEqual(got, want) {
			t.Errorf("by ids:\n got %+v\nwant %+v", got, want)
		}
	}
}

func TestCardsOfOneModelMustAgree(t *testing.T) {
	got := driver.Info{Name: "A"}
	describeManaged([]card{{"B", 1, 1, driver.No}, {"A", 1980, 80, driver.Yes}, {"A", 1980, 80, driver.No}}, &got)
	if want := (driver.Info{Name: "A", ClockMHz: 1980, GlobalMemory: 80}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
