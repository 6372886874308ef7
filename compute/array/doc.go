// Package array has n-dimensional arrays on a device, in the manner of NumPy and CuPy. An Array is a
// strided view of a buffer. Its operations are GLSL kernels, and so work on every backend.
//
//	x, err := array.Upload(dev, xs, rows, cols)
//	y, err := array.New[float32](dev, rows, cols)
//	err = array.Map(ctx, y, "max(x + bias, 0)", compute.Args{"x": x, "bias": bias})
//	err = array.Softmax(ctx, y, y, 1)
//	ys, err := y.Download(ctx)
//
// # Operations
//
// As in package algo, an operation takes a context and then its destination, queues its work and returns.
// It allocates nothing but scratch. A destination may overlap an input: the result is as if the input
// had been copied first. A negative axis counts from the last.
//
// Shapes that do not match are compute.ErrInvalid, and a wrong expression is compute.ErrCompile.
// Neither changes an array. One device gives the same result in every run.
//
// # Views
//
// Reshape, Transpose, Slice and their kin move nothing, and can be chained. A view that cannot be made
// carries the reason: Err returns it, and so does any operation that is given the view.
package array
