// Package system has the C that a desktop window needs beside GLFW: to tell
// threads apart, and to put pixels on the screen with any OpenGL from 3.0 on.
package system
