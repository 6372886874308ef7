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
                s += t[i_2 / 16u][i_2 % 16u];
            }
        }
        {
            uint i_3 = (i & 48u) + 1u;
            {
                s += t[i_3 / 16u][i_3 % 16u];
            }
        }
        {
            uint i_4 = (i & 48u) + 2u;
            {
                s += t[i_4 / 16u][i_4 % 16u];
            }
        }
        {
            uint i_5 = (i & 48u) + 3u;
            {
                s += t[i_5 / 16u][i_5 % 16u];
            }
        }
        {
            uint i_6 = (i & 48u) + 4u;
            {
                s += t[i_6 / 16u][i_6 % 16u];
            }
        }
        {
            uint i_7 = (i & 48u) + 5u;
            {
                s += t[i_7 / 16u][i_7 % 16u];
            }
        }
        {
            uint i_8 = (i & 48u) + 6u;
            {
                s += t[i_8 / 16u][i_8 % 16u];
            }
        }
        {
            uint i_9 = (i & 48u) + 7u;
            {
                s += t[i_9 / 16u][i_9 % 16u];
            }
        }
        {
            uint i_10 = (i & 48u) + 8u;
            {
                s += t[i_10 / 16u][i_10 % 16u];
            }
        }
        {
            uint i_11 = (i & 48u) + 9u;
            {
                s += t[i_11 / 16u][i_11 % 16u];
            }
        }
        {
            uint i_12 = (i & 48u) + 10u;
            {
                s += t[i_12 / 16u][i_12 % 16u];
            }
        }
        {
            uint i_13 = (i & 48u) + 11u;
            {
                s += t[i_13 / 16u][i_13 % 16u];
            }
        }
        {
            uint i_14 = (i & 48u) + 12u;
            {
                s += t[i_14 / 16u][i_14 % 16u];
            }
        }
        {
            uint i_15 = (i & 48u) + 13u;
            {
                s += t[i_15 / 16u][i_15 % 16u];
            }
        }
        {
            uint i_16 = (i & 48u) + 14u;
            {
                s += t[i_16 / 16u][i_16 % 16u];
            }
        }
        {
            uint i_17 = (i & 48u) + 15u;
            {
                s += t[i_17 / 16u][i_17 % 16u];
            }
        }
    }
    sum = s;
}
