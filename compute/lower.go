package compute

import (
	"os"
	"strconv"
	"strings"
)

// loweredFeatures are the words of TANDEM_LOWER that hide a feature.
var loweredFeatures = [...]struct {
	word    string
	feature Features
}{
	{"int8", FeatureInt8}, {"int16", FeatureInt16}, {"half", FeatureHalf}, {"int64", FeatureInt64 | FeatureInt64Atomics},
	{"double", FeatureDouble}, {"subgroups", FeatureSubgroups | FeatureCooperativeMatrix}, {"matrices", FeatureCooperativeMatrix},
}

// lower makes a device look as small as TANDEM_LOWER says, so that tests and benchmarks
// reach the code that stands in for what other devices lack.
func lower(info *Info) error {
	if info.Interprets {
		return nil
	}
	limits := &info.Limits
	for word := range strings.SplitSeq(os.Getenv("TANDEM_LOWER"), ",") {
		name, value, _ := strings.Cut(word, "=")
		n, _ := strconv.Atoi(value)
		known := word == ""
		for _, f := range loweredFeatures {
			if word == f.word {
				info.Features, known = info.Features&^f.feature, true
			}
		}
		switch {
		case word == "tuned":
			info.Quirks = info.Quirks.Tuning()
		case name == "group" && n > 0:
			limits.GroupInvocations = min(limits.GroupInvocations, n)
			for axis, size := range limits.GroupSize {
				limits.GroupSize[axis] = min(size, n)
			}
		case name == "shared" && n > 0:
			limits.SharedBytes = min(limits.SharedBytes, n)
		case name == "buffers" && n > 0:
			limits.StorageBuffers = min(limits.StorageBuffers, n)
		case name == "binding" && n > 0:
			limits.StorageBytes = min(limits.StorageBytes, int64(n))
		case !known:
			return errorf(ErrInvalid, "TANDEM_LOWER has %q; its words are int8, int16, half, int64, double, subgroups, matrices, tuned, group=N, shared=N, buffers=N and binding=N", word)
		}
	}
	if !info.Features.Has(FeatureSubgroups) {
		info.SubgroupSize = [2]int{}
	}
	if !info.Features.Has(FeatureCooperativeMatrix) {
		info.Matrices = nil
	}
	return nil
}
