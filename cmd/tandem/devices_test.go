package main

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"
)

func TestDevices(t *testing.T) {
	wantPhrases(t, tandem(t, "devices").succeeds(t), "DEVICE", "\ncpu:0 ", "software")
	wantPhrases(t, tandem(t, "devices", "-v", "cpu").succeeds(t), "limits.groupInvocations", "unknown")
	if all, plain := tandem(t, "devices", "all").succeeds(t), tandem(t, "devices").stdout; all != plain {
		t.Errorf("the selector all gives\n%s\nwant\n%s", all, plain)
	}
	tandem(t, "devices", "abacus").fails(t, 1, "abacus", "cpu:0")

	var got []struct {
		Selector, Type string
		VendorID       *int
		Limits         struct{ GroupSize [3]int }
	}
	if err := json.Unmarshal([]byte(tandem(t, "devices", "--json", "cpu").succeeds(t)), &got); err != nil {
		t.Fatal(err)
	}
	// OpenGL 4.3 requires groups of 1024 along x.
	if len(got) != 1 || got[0].Selector != "cpu:0" || got[0].Type != "software" || got[0].VendorID != nil || got[0].Limits.GroupSize[0] < 1024 {
		t.Errorf("got %+v", got)
	}
}

func TestDoctor(t *testing.T) {
	t.Setenv("TANDEM_DEVICE", "cpu")
	t.Setenv("TANDEM_BROWSER", "no-such-browser")
	wantPhrases(t, tandem(t, "doctor").succeeds(t), "ok      cpu:0", "programs open cpu:0", "absent  the browser named")

	t.Setenv("TANDEM_DEVICE", "abacus")
	got := tandem(t, "doctor")
	got.fails(t, 1)
	wantPhrases(t, got.stdout, `FAILED  TANDEM_DEVICE is "abacus"`)
}

func TestAdviceNamesTheDriver(t *testing.T) {
	root := fstest.MapFS{
		".dockerenv":                   {},
		"sys/bus/pci/devices/a/vendor": {Data: []byte("0x10de\n")},
		"sys/bus/pci/devices/a/class":  {Data: []byte("0x030200\n")},
		"sys/bus/pci/devices/b/vendor": {Data: []byte("0x8086\n")},
		"sys/bus/pci/devices/b/class":  {Data: []byte("0x060000\n")},
	}
	advice := linuxAdvice(root)
	if wantPhrases(t, advice, "an NVIDIA GPU", "--gpus all"); strings.Contains(advice, "Intel") {
		t.Errorf("a host bridge was taken for a GPU: %s", advice)
	}
}
