//go:build cgo && (egl || android || ios)

package window

const missing = "the egl build tag leaves GLFW out of this program; build it without that tag"
