//go:build js && wasm

package browser

import (
	"strings"
	"syscall/js"
	"testing"

	"github.com/tandem-gpu/tandem/internal/pagescript"
)

// A policy cannot be lifted, so it holds for the rest of this package's tests.
func TestTheScriptNeedsItsModuleOnlyUnderAPolicy(t *testing.T) {
	global := pagescript.Global(Script)
	module := js.Global().Get(global)
	js.Global().Delete(global)
	if _, err := load(); err != nil {
		t.Fatalf("with neither the module nor a policy: %v", err)
	}
	js.Global().Get("document").Get("head").Call("insertAdjacentHTML", "beforeend",
		`<meta http-equiv="Content-Security-Policy" content="script-src 'self' 'wasm-unsafe-eval'">`)
	if _, err := load(); err == nil || !strings.Contains(err.Error(), "import the tandem_gpu.js") {
		t.Errorf("with the policy alone: %v", err)
	}
	js.Global().Set(global, module)
	if attach, err := load(); err != nil || attach.Type() != js.TypeFunction {
		t.Errorf("with both: %v, %v", attach, err)
	}
}
