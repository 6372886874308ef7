package radix

import (
	"fmt"
	"strings"
)

// A writer writes the body of a butterfly, with a variable for each value.
type writer struct {
	strings.Builder
	values int
}

// butterfly returns a GLSL function that transforms the first n points of v.
func butterfly(n int) string {
	var w writer
	points := make([]string, n)
	for i := range points {
		points[i] = w.value("v[%d]", i)
	}
	for i, point := range w.transform(points) {
		fmt.Fprintf(&w, "    v[%d] = %s;\n", i, point)
	}
	return fmt.Sprintf("void butterfly%du() {\n%s}\n", n, w.String())
}

func (w *writer) value(format string, args ...any) string {
	w.values++
	fmt.Fprintf(w, "    vec2 t%d = %s;\n", w.values, fmt.Sprintf(format, args...))
	return fmt.Sprint("t", w.values)
}

// transform is Cooley and Tukey's, down to primes.
func (w *writer) transform(x []string) []string {
	n := len(x)
	if n == 2 {
		return []string{w.value("%s + %s", x[0], x[1]), w.value("%s - %s", x[0], x[1])}
	}
	for _, parts := range []int{4, 2, 3} {
		if n%parts != 0 || n == parts {
			continue
		}
		length, spectrum := n/parts, make([]string, n)
		columns := make([][]string, length)
		for part := range parts {
			var some []string
			for i := part; i < n; i += parts {
				some = append(some, x[i])
			}
			for k, point := range w.transform(some) {
				columns[k] = append(columns[k], w.turned(point, root(part*k, n)))
			}
		}
		for k, column := range columns {
			for part, point := range w.transform(column) {
				spectrum[k+part*length] = point
			}
		}
		return spectrum
	}
	return w.odd(x)
}

// odd transforms an odd number of points by the definition. Points k and -k share their products.
func (w *writer) odd(x []string) []string {
	n := len(x)
	var sums, differences []string
	for i := 1; 2*i < n; i++ {
		sums, differences = append(sums, w.value("%s + %s", x[i], x[n-i])), append(differences, w.value("%s - %s", x[i], x[n-i]))
	}
	spectrum := make([]string, n)
	spectrum[0] = w.value("%s", strings.Join(append(x[:1:1], sums...), " + "))
	for k := 1; 2*k < n; k++ {
		cosines, sines := []string{x[0]}, []string(nil)
		for i := range sums {
			z := root((i+1)*k, n)
			cosines, sines = append(cosines, fmt.Sprintf("%s * %.9e", sums[i], real(z))), append(sines, fmt.Sprintf("%s * %.9e", differences[i], imag(z)))
		}
		even, odd := w.value("%s", strings.Join(cosines, " + ")), w.turned(w.value("%s", strings.Join(sines, " + ")), 1i)
		spectrum[k], spectrum[n-k] = w.value("%s + %s", even, odd), w.value("%s - %s", even, odd)
	}
	return spectrum
}

// turned multiplies by a root of unity.
func (w *writer) turned(point string, z complex128) string {
	switch z {
	case 1:
		return point
	case -1:
		return w.value("-%s", point)
	case 1i:
		return w.value("vec2(-%s.y, %[1]s.x)", point)
	case -1i:
		return w.value("vec2(%s.y, -%[1]s.x)", point)
	}
	return w.value("%s * %.9e + vec2(-%[1]s.y, %[1]s.x) * %.9[3]e", point, real(z), imag(z))
}
