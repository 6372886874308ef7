buffer B { uint n, sum; };
uint below(uint end) {
    uint count = 0u;
    for (uint i = 0u; i < end && count < n; i++) count++;
    return count;
}
uint plain(uint end) {
    uint count = 0u;
    for (uint i = 0u; i < end; i += 2u) for (uint j = i + 1u; j < end; j++) count++;
    return count;
}
void main() {
    for (uint i = 9u; i < 10u; i--) sum++;
    for (uint i = 7u; i > 2u; i -= 4u) if (++sum > n) break;
    for (uint i = 0u; i < 4u; i++) for (uint j = 0u; j <= i - 1u; j++) if (++sum > n) break;
    sum += below(0xffffffffu);
    // These stay.
    sum += plain(8u);
    for (uint i = 7u; i > 0u; i--) sum++;
    for (uint i = 128u; i > 0u; i >>= 1) sum++;
    for (int i = 7; i >= -2; i -= 2) sum++;
    for (uint i = 0u; i < 4u; i++) for (uint j = 0u; j < 3u - i; j++) sum++;
    for (uint i = n - 1u; i < n; i--) sum++;
}
// ---- after the pass
buffer B { uint n; uint sum; };

uint below(uint end) {
    uint count = 0u;
    for (uint i = 0u; uint(i < end && count < n) != gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u; i += 1u) {
        count += 1u;
    }
    return count;
}

uint plain(uint end) {
    uint count = 0u;
    for (uint i = 0u; i < end; i += 2u) {
        for (uint j = i + 1u; j < end; j += 1u) {
            count += 1u;
        }
    }
    return count;
}

void main() {
    for (uint i = 9u; uint(i < 10u) != gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u; i -= 1u) {
        sum += 1u;
    }
    for (uint i = 7u; uint(i > 2u) != gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u; i -= 4u) {
        uint stored = sum + 1u;
        sum = stored;
        if (stored > n) {
            break;
        }
    }
    for (uint i = 0u; i < 4u; i += 1u) {
        for (uint j = 0u; uint(j <= i - 1u) != gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u; j += 1u) {
            uint stored = sum + 1u;
            sum = stored;
            if (stored > n) {
                break;
            }
        }
    }
    sum += below(0xffffffffu);
    sum += plain(8u);
    for (uint i = 7u; i > 0u; i -= 1u) {
        sum += 1u;
    }
    for (uint i = 128u; i > 0u; i >>= 1) {
        sum += 1u;
    }
    for (int i = 7; i >= -2; i -= 2) {
        sum += 1u;
    }
    for (uint i = 0u; i < 4u; i += 1u) {
        for (uint j = 0u; j < 3u - i; j += 1u) {
            sum += 1u;
        }
    }
    for (uint i = n - 1u; i < n; i -= 1u) {
        sum += 1u;
    }
}
