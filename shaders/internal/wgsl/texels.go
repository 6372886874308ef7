package wgsl

import (
	"fmt"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// This file reads and writes an image that is kept in a buffer: see resource.RoleTexels.

// rowAlignment is what WebGPU pads each row to when it copies a texture to a buffer.
const rowAlignment = 256

// atomicTexels reports whether the buffer holds atomics. Small texels need them,
// as neighbours in one word are written by different invocations.
func (b *bound) atomicTexels() bool { return b.Atomic || b.isCoherent() || b.info.Size() < 4 }

// wordsAtOnce returns how many words an element of the buffer has.
func (b *bound) wordsAtOnce() int {
	if b.atomicTexels() {
		return 1
	}
	return b.info.Size() / 4
}

func (b *bound) signedTexels() bool { return b.Atomic && b.info.Kind() == tree.Int }

func (w *writer) texelWord(b *bound) string {
	switch {
	case b.signedTexels():
		return "atomic<i32>"
	case b.atomicTexels():
		return "atomic<u32>"
	}
	return w.typeName(tree.VectorOf(tree.Uint, b.wordsAtOnce()))
}

// accessTexels returns the statements for an operation on the texel at.
func (w *writer) accessTexels(b *bound, name string, at address, op tree.Action, atomic bool, result *tree.Type) []string {
	if b.texels == "" {
		b.texels = w.global(name + "_texels")
	}
	size := b.info.Size()
	row := "u32(" + at.coords + ".y)"
	if b.Type.Dim == tree.Dim3D {
		at.layer = "#at.z"
	}
	if at.layer != "" {
		row = "(u32(" + at.layer + ") * #size.y + " + row + ")"
	}
	perRow := rowAlignment / size
	lines := []string{
		"let #size = textureDimensions(" + name + ");",
		fmt.Sprintf("let #i = %s * ((#size.x + %du) / %du * %du) + u32(%s.x);", row, perRow-1, perRow, perRow, at.coords),
	}
	switch {
	case op == tree.ActLoad:
		return append(lines, w.loadTexels(b), "return "+w.decode(b.info)+leading(result.Rows, 4)+";")
	case op == tree.ActStore && atomic:
		return append(lines, w.storeWord(b, "#i", w.toBits(code{text: "#value"}, tree.ScalarOf(b.info.Kind())).text))
	case op == tree.ActStore:
		return append(lines, w.storeTexels(b)...)
	}
	return append(lines, w.atomicBody(op, "&"+b.texels+"[#i]", b.info.Kind() == tree.Float)...)
}

// loadTexels returns the statement that puts the texel's words in #bits.
func (w *writer) loadTexels(b *bound) string {
	size := b.info.Size()
	switch {
	case !b.atomicTexels():
		return "let #bits = " + b.texels + "[#i];"
	case size < 4:
		return fmt.Sprintf("let #bits = atomicLoad(&%s[#i / %du]) >> (#i %% %du * %du);", b.texels, 4/size, 4/size, size*8)
	}
	words := make([]code, size/4)
	for n := range words {
		words[n] = code{text: "atomicLoad(&" + b.texels + "[" + wordIndex(n, len(words)) + "])"}
	}
	return "let #bits = " + call(w.typeName(tree.VectorOf(tree.Uint, len(words))), words...).text + ";"
}

func wordIndex(n, count int) string {
	if count == 1 {
		return "#i"
	}
	return fmt.Sprintf("#i * %du + %du", count, n)
}

func (w *writer) storeWord(b *bound, index, bits string) string {
	if b.signedTexels() {
		bits = "i32(" + bits + ")"
	}
	return "atomicStore(&" + b.texels + "[" + index + "], " + bits + ");"
}

func (w *writer) storeTexels(b *bound) []string {
	words, size := encode(b.info), b.info.Size()
	switch {
	case size < 4:
		word := fmt.Sprintf("&%s[#i / %du]", b.texels, 4/size)
		return []string{
			fmt.Sprintf("let #shift = #i %% %du * %du;", 4/size, size*8),
			fmt.Sprintf("atomicAnd(%s, ~(%#xu << #shift));", word, 1<<(size*8)-1),
			"atomicOr(" + word + ", (" + words[0] + ") << #shift);",
		}
	case b.atomicTexels():
		for n, bits := range words {
			words[n] = w.storeWord(b, wordIndex(n, len(words)), bits)
		}
		return words
	}
	return []string{b.texels + "[#i] = " + w.texelWord(b) + "(" + strings.Join(words, ", ") + ");"}
}

// channels calls f with each channel's number, its word, and its bits in that word.
func channels(info tree.FormatInfo, f func(channel, word, shift, width int)) {
	at := 0
	for c, width := range info.Bits[:info.Channels] {
		f(c, at/32, at%32, width)
		at += width
	}
}

// smallFloatShift returns how far an unsigned 10- or 11-bit float is from being a half.
func smallFloatShift(width int) int { return max(15-width, 0) }

// decode returns the four channels of the texel in #bits (OpenGL 4.6, section 2.3.5).
func (w *writer) decode(info tree.FormatInfo) string {
	if info.Format == "rgba8" {
		return "unpack4x8unorm(#bits)"
	}
	values := []string{"0", "0", "0", "1"}
	channels(info, func(c, word, shift, width int) {
		bits := "#bits"
		if info.Size() > 4 {
			bits += lanes(word)
		}
		if info.Encoding == tree.EncodingInt || info.Encoding == tree.EncodingSnorm {
			bits = "i32(" + bits + ")"
		}
		if width < 32 {
			bits = fmt.Sprintf("extractBits(%s, %du, %du)", bits, shift, width)
		}
		switch {
		case info.Encoding == tree.EncodingUnorm:
			bits = fmt.Sprintf("f32(%s) / %d.0", bits, 1<<width-1)
		case info.Encoding == tree.EncodingSnorm:
			bits = fmt.Sprintf("max(f32(%s) / %d.0, -1.0)", bits, 1<<(width-1)-1)
		case info.Encoding == tree.EncodingFloat && width == 32:
			bits = "bitcast<f32>(" + bits + ")"
		case info.Encoding == tree.EncodingFloat:
			bits = fmt.Sprintf("unpack2x16float(%s << %du).x", bits, smallFloatShift(width))
		}
		values[c] = bits
	})
	return w.typeName(tree.VectorOf(info.Kind(), 4)) + "(" + strings.Join(values, ", ") + ")"
}

// encode returns the words of the texel for #value.
func encode(info tree.FormatInfo) []string {
	if info.Format == "rgba8" {
		return []string{"pack4x8unorm(#value)"}
	}
	words := make([]string, (info.Size()+3)/4)
	channels(info, func(c, word, shift, width int) {
		bits := encodeChannel("#value"+lanes(c), info.Encoding, width)
		if shift > 0 {
			bits = fmt.Sprintf(" | (%s << %du)", bits, shift)
		}
		words[word] += bits
	})
	return words
}

func encodeChannel(value string, encoding tree.Encoding, width int) string {
	if width == 32 {
		return "bitcast<u32>(" + value + ")"
	}
	mask := 1<<width - 1
	switch encoding {
	case tree.EncodingUnorm:
		return fmt.Sprintf("u32(round(saturate(%s) * %d.0))", value, mask)
	case tree.EncodingSnorm:
		return fmt.Sprintf("(u32(i32(round(clamp(%s, -1.0, 1.0) * %d.0))) & %#xu)", value, mask/2, mask)
	case tree.EncodingInt:
		return fmt.Sprintf("(u32(clamp(%s, %d, %d)) & %#xu)", value, -mask/2-1, mask/2, mask)
	case tree.EncodingUint:
		return fmt.Sprintf("min(%s, %du)", value, mask)
	}
	if width == 16 {
		return "pack2x16float(vec2f(" + value + ", 0.0))"
	}
	return fmt.Sprintf("((pack2x16float(vec2f(max(%s, 0.0), 0.0)) >> %du) & %#xu)", value, smallFloatShift(width), mask)
}
