//go:build !linux || !cgo

package hardware

func managedCards() []card { return nil }
