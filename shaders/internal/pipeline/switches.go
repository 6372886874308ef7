package pipeline

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/glsl"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A browser has no environment, and a page should not download the printer.
const switchable = runtime.GOOS != "js"

// switches are the words of TANDEM_PASSES, for finding the pass behind a wrong result:
// -NAME switches a pass off, and +NAME or +all prints the tree after it to standard error.
type switches []string

func readSwitches() (switches, error) {
	if !switchable {
		return nil, nil
	}
	words := strings.Fields(strings.ReplaceAll(os.Getenv("TANDEM_PASSES"), ",", " "))
	for _, word := range words {
		var names []string
		for _, p := range slices.Concat(passes, nativePasses, translatedPasses) {
			if word == "-"+p.Name && p.Needed {
				return nil, fmt.Errorf("TANDEM_PASSES: no code can be written without the pass %s", p.Name)
			}
			names = append(names, p.Name)
		}
		if word != "+all" && (word[0] != '+' && word[0] != '-' || !slices.Contains(names, word[1:])) {
			return nil, fmt.Errorf("TANDEM_PASSES: %q is not +all, or + or - before one of %s", word, strings.Join(names, ", "))
		}
	}
	return words, nil
}

func (s switches) skips(p *Pass) bool { return len(s) > 0 && slices.Contains(s, "-"+p.Name) }

func (s switches) print(p *Pass, m *tree.Module) {
	if switchable && len(s) > 0 && (slices.Contains(s, "+"+p.Name) || slices.Contains(s, "+all")) {
		fmt.Fprintf(os.Stderr, "// after %s\n%s\n", p.Name, glsl.Print(m))
	}
}
