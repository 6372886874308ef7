package picture_test

import (
	"fmt"
	"log"

	"github.com/tandem-gpu/tandem/datafile/picture"
)

func ExampleLoad() {
	photo, err := picture.Load("../../docs/dashboard.png")
	if err != nil {
		log.Fatal(err)
	}
	// compute.UploadImage(dev, photo, compute.RGBA8) puts it on a device.
	fmt.Printf("%T of %v\n", photo, photo.Bounds().Size())
	// Output: *image.NRGBA of (1280,800)
}
