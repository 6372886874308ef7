// Package chromium starts a headless Chromium that has WebGPU, to be driven
// with chromedp, and leaves no process or file of it behind. The wasm runner and
// browser tests are built on it.
package chromium

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/chromedp"

	"github.com/tandem-gpu/tandem/internal/sweeper"
)

// ErrNotFound reports that no browser is installed, and none was named.
var ErrNotFound = errors.New("found no Chromium, Chrome or Edge: install one, or name its program in TANDEM_BROWSER")

// programs lists the usual names and places of browsers that share Chromium's engine.
var programs = []string{
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "msedge",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	`C:\Program Files\Google\Chrome\Application\chrome.exe`,
	`C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
}

// flags give a WebGPU adapter that can draw on a canvas on any machine, and
// keep the browser off the network.
var flags = []string{
	"--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader",
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
	"--no-first-run", "--no-proxy-server", "--window-size=1280,800",
	// A software adapter on a busy machine is slow, not hung.
	"--disable-gpu-watchdog",
	// The pages of the browser's own toolbar take a second or two of CPU time at each start.
	"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI",
}

// Find returns the path of the browser called program. If that is empty, it
// takes TANDEM_BROWSER, and then looks on PATH and in the usual places.
func Find(program string) (string, error) {
	which := "the browser"
	if program == "" {
		program, which = os.Getenv("TANDEM_BROWSER"), "the browser named by TANDEM_BROWSER"
	}
	if program != "" {
		path, err := exec.LookPath(program)
		if err != nil {
			return "", fmt.Errorf("%s cannot run: %w", which, err)
		}
		return path, nil
	}
	for _, name := range programs {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotFound
}

// IsFirefox reports whether a browser's program is Firefox's.
func IsFirefox(path string) bool {
	return strings.Contains(strings.ToLower(filepath.Base(path)), "firefox")
}

// Start starts the browser that [Find] gives for program, and returns the
// chromedp context of a blank tab. TANDEM_BROWSER_FLAGS adds or overrides flags.
//
// Calling stop ends the browser and waits for that. The browser also ends with
// ctx, and with this process, even a killed one.
func Start(ctx context.Context, program string) (tab context.Context, stop func(), err error) {
	path, err := Find(program)
	if err != nil {
		return nil, nil, err
	}
	if IsFirefox(path) {
		return nil, nil, fmt.Errorf("%s is Firefox, which only `tandem wasm-exec` can drive; name Chromium, Chrome or Edge in TANDEM_BROWSER", path)
	}
	files, err := sweeper.Start()
	if err != nil {
		return nil, nil, err
	}
	options := append(allocatorOptions(files.Dir), chromedp.ExecPath(path), chromedp.ModifyCmdFunc(files.Adopt))
	allocator, stopAllocator := chromedp.NewExecAllocator(ctx, options...)
	// chromedp logs each protocol event that is newer than itself.
	tab, stopTab := chromedp.NewContext(allocator, chromedp.WithErrorf(func(string, ...any) {}))
	stop = sync.OnceFunc(func() {
		files.Sweep(func() {
			stopTab()
			stopAllocator()
		})
	})
	if err := chromedp.Do(tab); err != nil {
		stop()
		return nil, nil, fmt.Errorf("starting %s: %w", path, err)
	}
	return context.WithValue(tab, tempDirKey{}, files.Dir), stop, nil
}

// TempDir returns a folder that lasts as long as the browser of a tab from [Start].
func TempDir(tab context.Context) string {
	dir, _ := tab.Value(tempDirKey{}).(string)
	return dir
}

type tempDirKey struct{}

// longestTempDir leaves room for Chromium's socket in a 108-byte socket address.
const longestTempDir = 56

// allocatorOptions keeps the browser's files in dir. chromedp itself turns the
// sandbox off for root, and for nobody else.
func allocatorOptions(dir string) []chromedp.ExecAllocatorOption {
	options := slices.Clone(chromedp.DefaultExecAllocatorOptions[:])
	options = append(options, chromedp.UserDataDir(filepath.Join(dir, "profile")),
		chromedp.Env("BREAKPAD_DUMP_LOCATION="+filepath.Join(dir, "crashes")))
	if len(dir) <= longestTempDir {
		options = append(options, chromedp.Env("TMPDIR="+dir))
	}
	for _, flag := range slices.Concat(flags, strings.Fields(os.Getenv("TANDEM_BROWSER_FLAGS"))) {
		if name, value, ok := strings.Cut(strings.TrimLeft(flag, "-"), "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	return options
}
