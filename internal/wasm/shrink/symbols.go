package shrink

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Go's runtime finds a frame's size, live pointers, file and line in tables that
// the linker puts in memory; see pcHeader, moduledata and _func in its source.
const (
	symbolsMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	// The 64-bit words of moduledata.
	moduleHeader, moduleNames                   = 0, 1
	moduleValues, moduleRecords                 = 10, 13 // each is followed by its length
	moduleBuckets, moduleFuncdata, moduleWords  = 19, 40, 41
	headerSize, headerCount, inlinedCallWords   = 72, 8, 4
	inlinedCallParent, flagAssembly, noFuncdata = 2, 4 << 8, 1<<32 - 1

	// The 32-bit words of _func. Its pcdata follow, and then its funcdata.
	recordEntry, recordDeferReturn, recordTables = 0, 3, 4
	recordPCData, recordFlags, recordWords       = 7, 10, 11

	// A function's tables are its frame's size, its file, its line, and then its pcdata.
	tableFrame, fixedTables, tableUnsafePoints, tableInlined = 0, 3, 3, 5
	funcdataInlined                                          = 3
)

// symbols are those tables. The slices of bytes are parts of the module's memory.
type symbols struct {
	memory    memory
	module    int64 // the address of moduledata
	values    []byte
	functions []*symbol
}

// A symbol describes one function.
type symbol struct {
	record   memory
	tables   [][]int32 // each has a value for each program counter, or is absent
	funcdata memory
	inlined  memory // its inlined calls, and whatever follows them
}

func (s *symbols) field(i int64) int64 { return s.memory.long(s.module + 8*i) }

// readSymbols returns the tables of a module with so many functions, if it finds them.
func readSymbols(m memory, count int64) *symbols {
	s := &symbols{memory: m}
	for ; s.module+8*moduleWords <= int64(len(m)); s.module += 8 {
		header := s.field(moduleHeader)
		if s.field(moduleNames) != header+headerSize || header < 0 || header+headerSize > int64(len(m)) ||
			!bytes.HasPrefix(m[header:], []byte(symbolsMagic)) || m.long(header+headerCount) != count {
			continue
		}
		s.values = m[s.field(moduleValues):][:s.field(moduleValues+1)]
		records := m[s.field(moduleRecords):]
		for i := range count {
			s.functions = append(s.functions, s.readSymbol(records[records.word(2*i+1):]))
		}
		break
	}
	return s
}

func (s *symbols) readSymbol(record memory) *symbol {
	funcdata, count := recordWords+record.word(recordPCData), record.word(recordFlags)>>24
	f := &symbol{record: record[:4*(funcdata+count)], funcdata: record[4*funcdata:][:4*count]}
	for i := range fixedTables + record.word(recordPCData) {
		var table []int32
		// Only the preemption of a thread by a signal asks for unsafe points.
		if offset := record.word(tableWord(i)); offset != 0 && i != tableUnsafePoints {
			table = readTable(s.values[offset:])
		}
		f.tables = append(f.tables, table)
	}
	if count > funcdataInlined && f.funcdata.word(funcdataInlined) != noFuncdata {
		f.inlined = s.memory[s.field(moduleFuncdata)+f.funcdata.word(funcdataInlined):]
	}
	return f
}

// tableWord returns the word of a record that holds a table's offset.
func tableWord(table int64) int64 {
	if table < fixedTables {
		return recordTables + table
	}
	return recordWords + table - fixedTables
}

// readTable expands pairs of a change in the value and a number of program counters.
func readTable(data []byte) (table []int32) {
	r, value := reader{data: data}, int32(-1)
	for change := r.unsigned(); !r.failed && (change != 0 || table == nil); change = r.unsigned() {
		value += int32(change>>1 ^ -(change & 1))
		table = append(table, slices.Repeat([]int32{value}, int(r.unsigned()))...)
	}
	return table
}

func encodeTable(table []int32) (out []byte) {
	for pc, value := 0, int32(-1); pc < len(table); {
		start := pc
		for pc < len(table) && table[pc] == table[start] {
			pc++
		}
		out = appendUnsigned(binary.AppendVarint(out, int64(table[start]-value)), pc-start)
		value = table[start]
	}
	return append(out, 0)
}

// writeTables puts the functions' tables back, those of a kind together, and
// reports whether they fit.
func (s *symbols) writeTables() bool {
	values, offsets := []byte{0}, map[string]int{"\x00": 0} // An absent table has offset 0.
	for i, more := 0, true; more; i++ {
		more = false
		for _, f := range s.functions {
			if i >= len(f.tables) {
				continue
			}
			table := encodeTable(f.tables[i])
			if _, known := offsets[string(table)]; !known {
				offsets[string(table)], values = len(values), append(values, table...)
			}
			f.record.setWord(tableWord(int64(i)), int64(offsets[string(table)]))
			more = true
		}
	}
	clear(s.values)
	return copy(s.values, values) == len(values)
}
