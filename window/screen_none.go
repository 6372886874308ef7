//go:build !js && !(cgo && !egl && !android && !ios)

package window

import (
	"context"
	"runtime"
)

func enter() (leave func(), err error) {
	switch runtime.GOOS {
	case "android", "ios", "wasip1":
		return nil, noDisplay("GLFW has no windows on %s; build the program for the browser", runtime.GOOS)
	}
	return nil, noDisplay(missing)
}

func openScreen(context.Context, *request) (screen, error) { return nil, noDisplay(missing) }
