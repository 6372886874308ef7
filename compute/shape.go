package compute

import "slices"

// SetShape tells the dashboard that the buffer holds a row-major array with these lengths. It then shows each
// element's coordinates, and keeps the axes in heat maps and in .npy files. That lasts until the buffer grows.
// Package array calls this itself. For a view of part of a buffer it does nothing.
func (b *Buffer[T]) SetShape(shape ...int) error {
	s, err := b.whole()
	if err != nil {
		return err
	}
	count := 1.0
	for _, length := range shape {
		count *= float64(length)
	}
	if count != float64(b.Len()) || slices.ContainsFunc(shape, func(length int) bool { return length < 0 }) {
		return s.device.refusef(ErrInvalid, "%v cannot have the shape %v", b, shape)
	}
	if s.Size == s.Memory.Bytes() {
		s.device.observed.SetShape(s.Memory, s.Element, s.Size, slices.Clone(shape))
	}
	return nil
}
