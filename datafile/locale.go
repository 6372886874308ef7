package datafile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/internal/shaders/number"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A locale reads the numbers of one table, which may have decimal commas and
// grouped digits. The first number that can be read only one way settles it.
type locale struct {
	separator byte
	decimal   byte // 0 while it is open
	assumed   bool // a number such as 1.234 was read with a decimal point
}

var (
	// twoWays matches a number whose one mark may be decimal or may group thousands.
	twoWays = pattern(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	// The patterns of numbers with each decimal mark. Groups of two digits are India's.
	notations = map[byte]func() *regexp.Regexp{
		'.': pattern(`^[-+]?(\d*|[1-9]\d{0,2}((,\d{3})+|( \d{3})+|('\d{3})+)|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?([eE][-+]?\d+)?$`),
		',': pattern(`^[-+]?(\d*|[1-9]\d{0,2}((\.\d{3})+|( \d{3})+|('\d{3})+))(,\d*)?([eE][-+]?\d+)?$`),
	}
	typography = strings.NewReplacer("\u2212", "-", "\u2013", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", "'")
	toPlain    = map[byte]*strings.Replacer{
		'.': strings.NewReplacer(",", "", " ", "", "'", ""),
		',': strings.NewReplacer(".", "", " ", "", "'", "", ",", "."),
	}
	markNames = map[byte]string{'.': "point", ',': "comma"}
)

func tidy(cell string) string {
	if strings.ContainsFunc(cell, func(r rune) bool { return r > 0x7f }) {
		return typography.Replace(width.Narrow.String(cell))
	}
	return cell
}

// markOf returns the decimal mark that a number shows beyond doubt, or 0.
func markOf(text string) byte {
	point, comma := notations['.']().MatchString(text), notations[',']().MatchString(text)
	switch {
	case point == comma || !strings.ContainsAny(text, "0123456789"):
		return 0
	case point:
		return '.'
	}
	return ','
}

// learn lets a cell settle the decimal mark.
func (l *locale) learn(cell string) {
	if l.decimal == 0 && strings.ContainsAny(cell, ".,") {
		if mark := markOf(tidy(cell)); mark == '.' || !l.assumed {
			l.decimal = mark
		}
	}
}

// parse reads a cell as a value of a kind.
func (l *locale) parse(cell string, kind tree.Kind) (uint64, error) {
	l.learn(cell)
	if l.decimal == '.' || !strings.Contains(cell, ".") {
		if bits, err := number.Parse(kind, cell); !errors.Is(err, number.ErrSyntax) {
			return bits, err
		}
	}
	text, mark := tidy(cell), l.decimal
	if mark == 0 {
		if mark = '.'; twoWays().MatchString(text) {
			if !l.mayAssumePoint(text, kind) {
				return 0, fmt.Errorf("can be read two ways, as its mark may be decimal or may group thousands; %w", remedy.DecimalMark{})
			}
			l.assumed = true
		}
	}
	if notations[mark]().MatchString(text) {
		return number.Parse(kind, toPlain[mark].Replace(text))
	}
	if other := markOf(text); other != 0 {
		return 0, fmt.Errorf("has a decimal %s, but the file's is a %s; use one throughout", markNames[other], markNames[mark])
	}
	return number.Parse(kind, text)
}

// mayAssumePoint reports whether 1.234 can be taken at face value. Semicolons
// are the sign of a country where it may mean 1234, and so is 1.000 for an integer.
func (l *locale) mayAssumePoint(text string, kind tree.Kind) bool {
	return strings.Contains(text, ".") && (l.separator == ',' || l.separator != ';' && kind.IsFloat())
}

// longestValue spares the patterns a whole line that was cut at the wrong separator.
const longestValue = 2000

// isNumber reports whether a cell is a number or a bool in some locale. One with bytes
// that are not UTF-8 between its digits counts, so that reading it reports them.
func isNumber(cell string) bool {
	if len(cell) > longestValue {
		return false
	}
	_, err := (&locale{}).parse(strings.ToValidUTF8(cell, " "), tree.Double)
	return !errors.Is(err, number.ErrSyntax) || strings.EqualFold(cell, "yes") || strings.EqualFold(cell, "no")
}

// damaged matches what stands where a number should: a word for a missing one, a
// spreadsheet's error, or digits with a short unit. A byte that is not UTF-8 counts
// as a letter, but for one in front, which may be a sign.
var damaged = pattern(strings.ReplaceAll(
	`(?i)^(n/?a|null|nil|none|missing|-+|\?|#[a-z/0]+[!?]?|\x{fffd}?[^\pL\d#]*\d[^\pL]*([\pL][^\pL]*)?[\pL]?)$`, `\pL`, `\pL\x{fffd}`))

// isValue reports whether a cell is data, good or bad, rather than a name.
func isValue(cell string) bool {
	return isNumber(cell) || len(cell) <= longestValue && damaged().MatchString(cell)
}
