package runner

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// A process is what the page needs to start the program.
type process struct {
	Argv []string          `json:"argv"`
	Env  map[string]string `json:"env"`
	Cwd  string            `json:"cwd"`
}

// argumentRoom is the space that Go's linker leaves for the arguments and the
// environment, less the two null pointers that end them. They must stay below it.
const argumentRoom = 8192 - 16

// footprint is the room a string takes: NUL-ended, padded to 8, and a pointer.
func footprint(length int) int { return (length+8)/8*8 + 8 }

// describeProcess fits the environment into Go's fixed room by leaving out the
// longest variables, which it names in a warning.
func describeProcess(p *Program, files *fileSystem, warnings io.Writer) (process, error) {
	result := process{Argv: append([]string{p.Path}, p.Args...), Env: map[string]string{}, Cwd: guestPath(files.cwd)}
	for _, variable := range p.Env {
		if name, value, ok := strings.Cut(variable, "="); ok && name != "" {
			result.Env[name] = value
		}
	}
	result.Env["TMPDIR"], result.Env["PWD"] = guestPath(files.temp), result.Cwd

	used := 0
	for _, arg := range result.Argv {
		used += footprint(len(arg))
	}
	if used >= argumentRoom {
		return result, fmt.Errorf("the arguments take %d bytes, and a Go wasm program has room for %d: pass long data in a file", used, argumentRoom)
	}
	size := func(name string) int { return footprint(len(name) + 1 + len(result.Env[name])) }
	names := slices.Sorted(maps.Keys(result.Env))
	slices.SortStableFunc(names, func(a, b string) int { return size(a) - size(b) })
	var dropped []string
	for _, name := range names {
		if used += size(name); used >= argumentRoom {
			dropped = append(dropped, name)
			delete(result.Env, name)
		}
	}
	if len(dropped) > 0 {
		fmt.Fprintf(warnings, "tandem: warning: a Go wasm program has room for 8 KiB of arguments and environment; left out %s\n",
			strings.Join(dropped, ", "))
	}
	return result, nil
}
