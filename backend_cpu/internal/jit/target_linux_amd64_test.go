package jit

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestMachineCodeIsChosenAsLinuxWould(t *testing.T) {
	text, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		t.Fatal(err)
	}
	flags := strings.Fields(string(text))
	lacks := slices.ContainsFunc([]string{"avx2", "fma", "f16c", "bmi1", "bmi2"}, func(flag string) bool { return !slices.Contains(flags, flag) })
	if got := Native(); (got == nil) != lacks {
		t.Errorf("the target is %T, though that a flag is missing is %v", got, lacks)
	}
}
