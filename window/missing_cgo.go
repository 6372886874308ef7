//go:build !js && !cgo

package window

const missing = "this program was built without cgo, which GLFW needs; install a C compiler and build with CGO_ENABLED=1"
