package shrink

import (
	"bytes"
	"slices"
)

// The functions' records are mostly offsets that rise from each function to the
// next, which gzip cannot see. So they are stored by column, as differences, and a
// start function puts them back before Go runs. The stored form borrows the room
// of the runtime's buckets, a table that the start function then computes.
//
// It has a byte for each word, which names its column; then, for each column, where
// its next code is and its highest value so far; and then the codes. A value is a
// word plus one, since -1 is common. An odd code is twice a value plus one. An even
// one is twice what the value adds to the highest.
const (
	bucketSize, bucketShift = 20, 4 // A function has 1<<bucketShift buckets, each with its index.
	columnSize              = 8
	// The columns of the index come first, then those of a record's words.
	indexColumns, funcdataColumn, columns = 2, 24, 40
)

// startType is the type of a function without parameters and results.
var startType = []byte{0x60, 0, 0}

// packRecords stores the records by column, and returns the start function.
func (s *symbols) packRecords() *function {
	start, scratch := s.field(moduleRecords), s.field(moduleBuckets)
	records := s.memory[start:][:s.field(moduleRecords+1)&^3]
	buckets := make(memory, bucketSize*(len(s.functions)-1)<<bucketShift)
	for i := range int64(len(buckets) / bucketSize) {
		buckets.setWord(i*bucketSize/4, i>>bucketShift)
	}
	shape := s.shape(records)
	packed := packColumns(records, shape, scratch)
	if len(packed) > len(buckets) || !bytes.HasPrefix(s.memory[scratch:], buckets) {
		return nil
	}
	clear(records)
	clear(s.memory[scratch:][:len(buckets)])
	copy(s.memory[scratch:], packed)
	return &function{locals: []localGroup{{6, typeI32}}, labels: 3, code: slices.Concat(
		unpackColumns(start, scratch, int64(len(shape))),
		[]instruction{i32(scratch), i32(0), i32(int64(len(packed))), {op: opPrefixed, x: memoryFill}},
		fillBuckets(scratch, int64(len(buckets)/bucketSize)),
		[]instruction{{op: opEnd}},
	)}
}

// shape returns the column of each word. Any choice is restored exactly.
func (s *symbols) shape(records memory) []byte {
	shape := make([]byte, len(records)/4)
	for i, f := range s.functions {
		shape[2*i+1] = 1
		words, funcdata := shape[records.word(int64(2*i+1))/4:], (len(f.record)-len(f.funcdata))/4
		for j := range len(f.record) / 4 {
			if words[j] = byte(min(indexColumns+j, funcdataColumn-1)); j >= funcdata {
				words[j] = byte(min(funcdataColumn+j-funcdata, columns-1))
			}
		}
	}
	return shape
}

// packColumns returns the stored form of some words, for the given address.
func packColumns(words memory, shape []byte, address int64) []byte {
	var codes [columns][]byte
	var highest [columns]int64
	for i, column := range shape {
		value := (words.word(int64(i)) + 1) & noFuncdata
		code := 2*value + 1
		if value > highest[column] {
			code, highest[column] = 2*(value-highest[column]), value
		}
		codes[column] = appendUnsigned(codes[column], code)
	}
	out := memory(slices.Concat(shape, make([]byte, columns*columnSize)))
	for column, stream := range codes {
		out[len(shape)+column*columnSize:].setWord(0, address+int64(len(out)))
		out = append(out, stream...)
	}
	return out
}

func i32(x int64) instruction { return instruction{op: opConst32, x: int64(int32(x))} }

// unpackColumns returns the code that undoes packColumns for so many words.
func unpackColumns(to, from, count int64) []instruction {
	const word, column, next, shift, last, code = 0, 1, 2, 3, 4, 5
	get := func(local int64) instruction { return instruction{op: opGet, x: local} }
	set := func(local int64) instruction { return instruction{op: opSet, x: local} }
	tee := func(local int64) instruction { return instruction{op: opTee, x: local} }
	add, highest := instruction{op: opAdd32}, instruction{op: opLoad32, x: 4}
	return []instruction{
		{op: opLoop, kind: typeNone, x: 1},
		get(word), {op: opLoad8U, x: from}, i32(columnSize), {op: opMul32}, i32(from + count), add, tee(column), {op: opLoad32}, set(next),
		// A code has 33 bits, so its first byte is read apart: code = first>>1 & 63, then 7 bits a byte.
		get(next), {op: opLoad8U}, tee(last), i32(1), {op: opShrU32}, i32(63), {op: opAnd32}, set(code), i32(6), set(shift),
		get(last), i32(1), {op: opAnd32}, // whether it is odd, for the if below
		{op: opLoop, kind: typeNone, x: 2},
		get(next), i32(1), add, set(next), get(last), i32(0x80), {op: opAnd32}, {op: opIf, kind: typeNone, x: 3},
		get(next), {op: opLoad8U}, tee(last), i32(0x7f), {op: opAnd32}, get(shift), {op: opShl32}, get(code), add, set(code),
		get(shift), i32(7), add, set(shift), {op: opBr, x: 2},
		{op: opEnd, x: 3}, {op: opEnd, x: 2},
		get(column), get(next), {op: opStore32},
		// if even { code += highest; highest = code }
		{op: opEqz32}, {op: opIf, kind: typeNone, x: 3},
		get(column), get(column), highest, get(code), add, tee(code), {op: opStore32, x: highest.x},
		{op: opEnd, x: 3},
		get(word), i32(4), {op: opMul32}, get(code), i32(1), {op: opSub32}, {op: opStore32, x: to},
		get(word), i32(1), add, tee(word), i32(count), {op: opLtU32}, {op: opBrIf, x: 1},
		{op: opEnd, x: 1},
	}
}

// fillBuckets returns the code that writes each bucket's function.
func fillBuckets(address, count int64) []instruction {
	i := instruction{op: opGet}
	return []instruction{
		i32(0), {op: opSet}, {op: opLoop, kind: typeNone, x: 1},
		i, i32(bucketSize), {op: opMul32}, i, i32(bucketShift), {op: opShrU32}, {op: opStore32, x: address},
		i, i32(1), {op: opAdd32}, {op: opTee}, i32(count), {op: opLtU32}, {op: opBrIf, x: 1},
		{op: opEnd, x: 1},
	}
}
