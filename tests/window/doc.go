// Package window runs whole programs that use package window, under Xvfb and in
// headless Chromium. It sends them input as a user's would arrive, and looks at the screen's own pixels.
package window
