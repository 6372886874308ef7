package contents

import "github.com/tandem-gpu/tandem/compute/inspect"

// Number returns the text that a table shows for a column's own bytes.
func Number(c inspect.Column, data []byte) string {
	c.Offset = 0
	return text(c, data)
}
