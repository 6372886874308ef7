// The index of a table, from any integer. One that no int holds is out of range.
#ifndef ARRAY_INDEX
#define ARRAY_INDEX

int integerIndex(int i) { return i; }
int integerIndex(uint i) { return int(i); }
int integerIndex(uint64_t i) { return i <= 0x7FFFFFFFul ? int(i) : -1; }
int integerIndex(int64_t i) { return integerIndex(uint64_t(i)); }

#endif
