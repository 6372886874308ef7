//go:build !release

package jsmodule

func embedded() engine { return engine{} }
