package browser

import "testing"

func TestOnlyWhatMayBeLavapipeIsProbed(t *testing.T) {
	const linux, windows = "Mozilla/5.0 (X11; Linux x86_64)", "Mozilla/5.0 (Windows NT 10.0; Win64; x64)"
	for _, c := range []struct {
		system, vendor   string
		fallback, probed bool
	}{
		{linux, "", true, true}, {linux, "", false, true}, {linux, "mesa", true, true},
		{linux, "nvidia", false, false}, {linux, "google", true, false}, {windows, "", false, false},
	} {
		caps := Describe(Facts{UserAgent: c.system, Info: map[string]any{"vendor": c.vendor, "isFallbackAdapter": c.fallback}})
		if got := caps.Hardware.Quirks.NeedsProbe(); got != c.probed {
			t.Errorf("%+v: probed is %v", c, got)
		}
	}
}
