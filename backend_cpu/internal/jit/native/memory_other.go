//go:build !linux && !darwin && !windows

package native

import "errors"

func install([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }

func uninstall([]byte) {}
