package conformance

import (
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func TestLowerHidesFeaturesAndLimits(t *testing.T) {
	backends.EachLowered(t, "double,int64,group=64,shared=1024,buffers=3", func(t *testing.T, dev *compute.Device) {
		info := dev.Info()
		if l := info.Limits; info.Features&(compute.FeatureDouble|compute.FeatureInt64) != 0 || l.GroupInvocations != 64 || l.SharedBytes != 1024 || l.StorageBuffers != 3 {
			t.Errorf("the device has %v and %+v", info.Features.Names(), l)
		}
		t.Setenv("TANDEM_LOWER", "doubles")
		refused(t, errOf(compute.Open(t.Context(), compute.Select(info.Selector()))), compute.ErrInvalid, `"doubles"`)
	})
}
