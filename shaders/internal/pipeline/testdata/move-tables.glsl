buffer B { uint x; };
uint box[65] = uint[](0u, 1u, 2u, 3u, 4u, 5u, 6u, 0u, 1u, 2u, 3u, 4u, 5u, 6u, 0u, 1u, 2u, 3u, 4u, 5u, 6u, 0u, 1u, 2u, 3u, 4u, 5u, 6u, 0u, 1u, 2u, 3u, 4u, 5u, 6u, 0u, 1u, 2u, 3u, 4u, 5u, 6u, 0u, 1u, 2u, 3u, 4u, 5u, 6u, 0u, 1u, 2u, 3u, 4u, 5u, 6u, 0u, 1u, 2u, 3u, 4u, 5u, 6u, 0u, 1u);
uint at(uint table[65], uint i) { return table[i]; }
void main() { x = at(box, x) + box[x]; }
// ---- after the pass
buffer TandemTables { uint box[65]; } tandem_tables;
buffer B { uint x; };

uint at(uint i) {
    return tandem_tables.box[i];
}

void main() {
    x = at(x) + tandem_tables.box[x];
}
