package vm

import (
	"strings"

	"github.com/tandem-gpu/tandem/shaders/diag"
)

// allowRace marks the accesses of a line as meant to race. It stands in a comment
// on that line, or in a comment or #pragma that is alone on the line above.
const allowRace = "tandem:allow-race"

// waivers returns the ranges of the source, each a line, whose accesses may race.
func waivers(files *diag.FileSet) (lines [][2]diag.Pos) {
	for _, file := range files.Files {
		if !strings.Contains(file.Text, allowRace) {
			continue
		}
		start, above := 0, false
		for line := range strings.Lines(file.Text) {
			marked := strings.Contains(line, allowRace)
			if marked || above {
				lines = append(lines, [2]diag.Pos{file.Pos(start), file.Pos(start + len(line))})
			}
			text := strings.TrimSpace(line)
			above = marked && (strings.HasPrefix(text, "//") || strings.HasPrefix(text, "#") && strings.Contains(text, "pragma") ||
				strings.HasPrefix(text, "/*") && strings.Index(text, "*/") == len(text)-2)
			start += len(line)
		}
	}
	return lines
}

func (c *compiler) isWaived(at diag.Pos) bool {
	for _, line := range c.waivers {
		if line[0] <= at && at < line[1] {
			return true
		}
	}
	return false
}
