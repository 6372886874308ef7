package datafile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/width"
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
func markOf(number string) byte {
	point, comma := notations['.']().MatchString(number), notations[',']().MatchString(number)
	switch {
	case point == comma || !strings.ContainsAny(number, "0123456789"):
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

// parse reads a cell as a value of type s.
func (l *locale) parse(cell string, s scalar) (uint64, error) {
	l.learn(cell)
	if l.decimal == '.' || !strings.Contains(cell, ".") {
		if bits, err := s.parse(cell); !errors.Is(err, errNotNumber) {
			return bits, err
		}
	}
	number, mark := tidy(cell), l.decimal
	if mark == 0 {
		if mark = '.'; twoWays().MatchString(number) {
			if !l.mayAssumePoint(number, s) {
				return 0, errors.New("can be read two ways, as its mark may be decimal or may group thousands; say which the decimal mark is")
			}
			l.assumed = true
		}
	}
	if notations[mark]().MatchString(number) {
		return s.parse(toPlain[mark].Replace(number))
	}
	if other := markOf(number); other != 0 {
		return 0, fmt.Errorf("has a decimal %s, but the file's is a %s; use one throughout", markNames[other], markNames[mark])
	}
	return s.parse(number)
}

// mayAssumePoint reports whether 1.234 can be taken at face value. Semicolons
// are the sign of a country where it may mean 1234, and so is 1.000 for an integer.
func (l *locale) mayAssumePoint(number string, s scalar) bool {
	return strings.Contains(number, ".") && (l.separator == ',' || l.separator != ';' && s.class == float)
}

// longestValue spares the patterns a whole line that was cut at the wrong separator.
const longestValue = 2000

// isNumber reports whether a cell is a number or a bool in some locale.
func isNumber(cell string) bool {
	if len(cell) > longestValue {
		return false
	}
	_, err := (&locale{}).parse(cell, scalar{float, 8})
	_, isTruth := truthWords[strings.ToLower(cell)]
	return isTruth || !errors.Is(err, errNotNumber)
}

// damaged matches what stands where a number should: a word for a missing one, a
// spreadsheet's error, or digits with a short unit.
var damaged = pattern(`(?i)^(n/?a|null|nil|none|missing|-+|\?|#[a-z/0]+[!?]?|[^\pL\d#]*\d[^\pL]*(\pL[^\pL]*)?\pL?)$`)

// isValue reports whether a cell is data, good or bad, rather than a name.
func isValue(cell string) bool {
	return isNumber(cell) || len(cell) <= longestValue && damaged().MatchString(cell)
}
