package site

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle is how long files must rest before a build: editors save in several steps.
const settle = 80 * time.Millisecond

// Run builds the program, and again after each change to its files, until ctx
// ends. It passes each build's outcome to report. It fails only if the program
// is not a main package, or its files cannot be watched. Once it knows that neither
// holds, and before the first build, it calls watching.
func (s *Server) Run(ctx context.Context, watching func(), report func(error)) error {
	defer s.hangUp()
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watching for changes: %w", err)
	}
	defer watcher.Close()

	src, err := s.program.sources(ctx)
	if err != nil {
		return err
	}
	// Watching starts before a build, so a change during it is not missed.
	if err := watch(watcher, src); err != nil {
		return err
	}
	watching()
	for {
		var site files
		if err == nil {
			site, err = s.program.compile(ctx, src)
		}
		if ctx.Err() != nil {
			return nil
		}
		s.finishBuild(src.name, site, err)
		report(err)
		if !awaitChange(ctx, watcher, src) {
			return nil
		}
		s.startBuild()
		// With a broken go.mod nothing can be listed, and the old list still holds.
		var next *sources
		if next, err = s.program.sources(ctx); err == nil {
			src = next
		}
		if err := watch(watcher, src); err != nil {
			return err
		}
	}
}

// watch adds the program's folders. Folders rather than files are watched since
// editors replace a file to save it.
func watch(watcher *fsnotify.Watcher, src *sources) error {
	for folder := range src.folders {
		if err := watcher.Add(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("watching %s for changes: %w", folder, err)
		}
	}
	return nil
}

// awaitChange returns true once sources have changed and settled, and false when ctx ends.
func awaitChange(ctx context.Context, watcher *fsnotify.Watcher, src *sources) bool {
	var settled <-chan time.Time
	for {
		select {
		case event := <-watcher.Events:
			if event.Op != fsnotify.Chmod && (src.dependsOn(event.Name) || watchNewFolder(watcher, event)) {
				settled = time.After(settle)
			}
		case <-watcher.Errors: // Events were lost, and any of them may have mattered.
			settled = time.After(settle)
		case <-settled:
			return true
		case <-ctx.Done():
			return false
		}
	}
}

// watchNewFolder watches a folder just made, which may become a missing import.
func watchNewFolder(watcher *fsnotify.Watcher, event fsnotify.Event) bool {
	info, err := os.Stat(event.Name)
	return event.Has(fsnotify.Create) && err == nil && info.IsDir() && !isHidden(info.Name()) && watcher.Add(event.Name) == nil
}

// version identifies the contents, so that an unchanged site is not reloaded.
func (f files) version() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintln(hash, name, len(f[name]))
		hash.Write(f[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}
