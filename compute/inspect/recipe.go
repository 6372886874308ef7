package inspect

// Replayable is a Device whose captures can be run again elsewhere.
type Replayable interface {
	// Recipe says how to put a kernel's capture together.
	Recipe(kernel ID) (Recipe, error)
}

// Recipe is a captured launch whose contents are still on the device.
type Recipe struct {
	At Time // as in the Capture
	// File is the launch as package capture saves it, less what the rest supplies.
	File   []byte
	Copies []Copy
	// Counts, for an indirect launch, is a copy of its three counts of groups of GroupSize.
	Counts    ID
	GroupSize [3]int
}

// Copy is the next Size bytes of what an argument held before the launch, or after it.
// They are to be read with [Device.Read].
type Copy struct {
	ID       ID
	Size     int64
	Argument string
	After    bool
}
