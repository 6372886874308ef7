package check

// These limits are far above real use. They keep the time and memory of every
// later stage, and of the drivers, in proportion to the source.
const (
	maxArrayScalars    = 1 << 29 // in any type
	maxValueScalars    = 1 << 20 // in a value, or a variable outside a buffer
	maxFoldedScalars   = 1 << 24 // in all the arrays and structs that constant expressions build or compare
	maxBlockBytes      = 1 << 31
	maxTypeDepth       = 64      // structs and arrays inside each other
	maxMembers         = 1 << 16 // of a struct, counting those of the structs in it
	maxStructHandles   = 64      // images and samplers in a struct
	maxResources       = 1 << 14 // counting each element of an array
	maxBinding         = 1 << 16 // also for descriptor sets
	maxInvocations     = 1 << 16 // in a workgroup
	maxMatrixSide      = 1 << 10 // the rows or columns of a cooperative matrix
	maxOverloads       = 1 << 10
	maxParameters      = 255
	maxCallDepth       = 256
	maxInlinedOperands = 1 << 24 // in the shader once a driver has inlined every call
)
