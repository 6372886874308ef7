//go:build !unix

package token

import "io/fs"

// isPrivate relies on the cache folder, which on Windows is in the user's own profile.
func isPrivate(fs.FileInfo) bool { return true }
