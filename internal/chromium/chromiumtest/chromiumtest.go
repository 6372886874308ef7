// Package chromiumtest gives tests a headless Chromium tab that has WebGPU.
package chromiumtest

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/internal/chromium"
	"github.com/tandem-gpu/tandem/internal/prereq"
)

// patience bounds a tab's life, so that waiting for what never shows fails one
// test rather than the whole run.
const patience = 5 * time.Minute

// Require skips the test if no browser is installed. Where CI is set, it fails it.
func Require(t testing.TB) {
	t.Helper()
	_, err := chromium.Find("")
	if errors.Is(err, chromium.ErrNotFound) {
		prereq.Met(t, err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Tab returns the chromedp context of a blank tab in a new browser, which ends
// with the test or after five minutes. It calls [Require] first.
func Tab(t testing.TB) context.Context {
	t.Helper()
	Require(t)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	tab, stop, err := chromium.Start(ctx, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return tab
}
