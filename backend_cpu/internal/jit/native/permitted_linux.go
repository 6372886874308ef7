package native

// permitted leaves it to mprotect, which fails where a policy forbids it.
func permitted() error { return nil }
