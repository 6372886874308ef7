buffer B { uint n, x[]; };
void main() {
    uint s = 0, end = n;
    for (uint i = 1; i < end; i += 2) s += x[i];
    n = s;
}
// ---- after the pass
buffer B { uint n; uint x[]; };

void main() {
    uint s = 0u;
    uint end = n;
    {
        uint i = 1u;
        for (; i < end && end - i > 14u; i += 16u) {
            {
                uint i_2 = i + 0u;
                {
                    s += x[i_2];
                }
            }
            {
                uint i_3 = i + 2u;
                {
                    s += x[i_3];
                }
            }
            {
                uint i_4 = i + 4u;
                {
                    s += x[i_4];
                }
            }
            {
                uint i_5 = i + 6u;
                {
                    s += x[i_5];
                }
            }
            {
                uint i_6 = i + 8u;
                {
                    s += x[i_6];
                }
            }
            {
                uint i_7 = i + 10u;
                {
                    s += x[i_7];
                }
            }
            {
                uint i_8 = i + 12u;
                {
                    s += x[i_8];
                }
            }
            {
                uint i_9 = i + 14u;
                {
                    s += x[i_9];
                }
            }
        }
        for (; i < end; i += 2u) {
            s += x[i];
        }
    }
    n = s;
}
