package runner

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/internal/sweeper"
)

//go:embed firefox.prefs
var firefoxPreferences string

// startPatience bounds the time until Firefox shows the page, which is a few seconds.
const startPatience = 2 * time.Minute

// firefox has no debugging pipe. Its page reports over a socket, which also keeps the
// reports' order and delivers them while the program is busy.
type firefox struct {
	*sweeper.Sweeper
	path      string
	console   *console
	connected atomic.Bool
	wait      func()
}

func newFirefox(path string, console *console) (*firefox, error) {
	s, err := sweeper.Start()
	return &firefox{Sweeper: s, path: path, console: console, wait: func() {}}, err
}

func (f *firefox) tempDir() string { return f.Dir }

func (f *firefox) stop() { f.Sweep(f.wait) }

func (f *firefox) reports() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return // Upgrade has replied.
		}
		defer socket.Close()
		for first := !f.connected.Swap(true); first; {
			_, message, err := socket.ReadMessage()
			if err != nil {
				break
			}
			f.console.report(string(message))
		}
		f.console.end(0, errors.New("the program left or reloaded its page, or its tab or browser ended, perhaps for lack of memory"))
	})
}

func (f *firefox) open(ctx context.Context, url string) error {
	// The address holds the server's secret, so it stays off the command line.
	profile := filepath.Join(f.Dir, "profile")
	preferences := fmt.Sprintf("%suser_pref(\"browser.startup.homepage\", %q);\n", firefoxPreferences, url)
	if err := cmp.Or(os.Mkdir(profile, 0o700), os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600)); err != nil {
		return err
	}
	args := append([]string{"--headless", "--no-remote", "--profile", profile}, strings.Fields(os.Getenv("TANDEM_BROWSER_FLAGS"))...)
	cmd := exec.CommandContext(ctx, f.path, args...)
	// Firefox writes to the home folder whatever its profile, and heeds the address of
	// its settings server only with the last variable.
	cmd.Env = append(cmd.Environ(), "HOME="+f.Dir, "TMPDIR="+f.Dir, "XDG_CACHE_HOME="+f.Dir, "XDG_CONFIG_HOME="+f.Dir,
		"MOZ_CRASHREPORTER_DISABLE=1", "MOZ_REMOTE_SETTINGS_DEVTOOLS=1")
	if f.console.browserLog {
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = f.console, f.console, time.Second
	}
	f.Adopt(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", f.path, err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // ProcessState says how it ended.
		if !f.connected.Load() {
			f.console.end(0, fmt.Errorf("%s ended before it showed the program's page (%v); %w", f.path, cmd.ProcessState, remedy.ShowBrowserLog{}))
		}
	}()
	late := time.AfterFunc(startPatience, func() {
		if !f.connected.Load() {
			f.console.end(0, fmt.Errorf("%s did not show the program's page within %v; %w", f.path, startPatience, remedy.ShowBrowserLog{}))
		}
	})
	f.wait = func() {
		late.Stop()
		_ = cmd.Process.Kill() // On Windows the sweeper has not.
		<-ended
	}
	return nil
}
