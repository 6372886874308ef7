//go:build !cgo && !js

package compute

import (
	"log"
	"sync"
)

// Without cgo only Vulkan can reach a GPU, and that is Go's default for a cross build or
// where no C compiler is installed. It would go unnoticed, so a program with no logger hears too.
func init() {
	var once sync.Once
	warnAnyway = func(message string) { once.Do(func() { log.Print("tandem: ", message) }) }
}
