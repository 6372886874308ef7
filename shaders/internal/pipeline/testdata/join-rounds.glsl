buffer B { float sum; };
shared float t[64];
void main() {
    float s = 0;
    for (uint i = 0; i < 64; i++) s += t[i];
    sum = s;
}
// ---- after the pass
buffer B { float sum; };
shared float t[4][16];

void main() {
    float s = 0.0;
    for (uint i = 0u; i < 64u; i += 16u) {
        {
            uint i_2 = (i & 48u) + 0u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][0u];
            }
        }
        {
            uint i_3 = (i & 48u) + 1u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][1u];
            }
        }
        {
            uint i_4 = (i & 48u) + 2u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][2u];
            }
        }
        {
            uint i_5 = (i & 48u) + 3u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][3u];
            }
        }
        {
            uint i_6 = (i & 48u) + 4u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][4u];
            }
        }
        {
            uint i_7 = (i & 48u) + 5u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][5u];
            }
        }
        {
            uint i_8 = (i & 48u) + 6u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][6u];
            }
        }
        {
            uint i_9 = (i & 48u) + 7u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][7u];
            }
        }
        {
            uint i_10 = (i & 48u) + 8u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][8u];
            }
        }
        {
            uint i_11 = (i & 48u) + 9u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][9u];
            }
        }
        {
            uint i_12 = (i & 48u) + 10u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][10u];
            }
        }
        {
            uint i_13 = (i & 48u) + 11u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][11u];
            }
        }
        {
            uint i_14 = (i & 48u) + 12u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][12u];
            }
        }
        {
            uint i_15 = (i & 48u) + 13u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][13u];
            }
        }
        {
            uint i_16 = (i & 48u) + 14u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][14u];
            }
        }
        {
            uint i_17 = (i & 48u) + 15u;
            {
                s += t[(i & 48u) / 16u * 1u + 0u][15u];
            }
        }
    }
    sum = s;
}
