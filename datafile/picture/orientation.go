package picture

import (
	"bytes"
	"image"

	"github.com/bep/imagemeta"
)

// An orientation says how a camera's picture is turned for showing.
type orientation struct{ mirrorX, mirrorY, transposed bool }

// orientations holds the values of Exif's Orientation tag, but for 1, which is upright.
var orientations = map[uint16]orientation{
	2: {mirrorX: true}, 3: {mirrorX: true, mirrorY: true}, 4: {mirrorY: true},
	5: {transposed: true}, 6: {mirrorX: true, transposed: true},
	7: {mirrorX: true, mirrorY: true, transposed: true}, 8: {mirrorY: true, transposed: true},
}

// containers is keyed by the names that image.Decode gives.
var containers = map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG}

func orientationOf(file []byte, format string) (found orientation) {
	// As in a viewer, a picture whose metadata is damaged shows as it is stored.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(file), ImageFormat: containers[format], Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Tag == "Orientation" && tag.Namespace == "IFD0" // IFD1 is the thumbnail's
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ := tag.Value.(uint16)
			found = orientations[value]
			return imagemeta.ErrStopWalking
		},
	})
	return found
}

// apply returns the pixels, stride and bounds of the picture as it is shown.
func (o orientation) apply(stored []byte, stride int, size image.Point, pixelBytes int) ([]byte, int, image.Rectangle) {
	if o == (orientation{}) {
		return stored, stride, image.Rectangle{Max: size}
	}
	// The steps through stored that go right and down in what is shown.
	first, right, down := 0, pixelBytes, stride
	if o.transposed {
		size, right, down = image.Pt(size.Y, size.X), down, right
	}
	if o.mirrorX {
		first, right = first+(size.X-1)*right, -right
	}
	if o.mirrorY {
		first, down = first+(size.Y-1)*down, -down
	}
	shown := make([]byte, 0, size.X*size.Y*pixelBytes)
	for y := range size.Y {
		for x := range size.X {
			shown = append(shown, stored[first+y*down+x*right:][:pixelBytes]...)
		}
	}
	return shown, size.X * pixelBytes, image.Rectangle{Max: size}
}
