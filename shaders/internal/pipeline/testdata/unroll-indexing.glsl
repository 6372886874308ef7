buffer B { int x[]; };
void main() {
    int held[17], stays[17];
    for (int i = 0; i < 17; i++) held[i] = i;
    for (int i = 0; i < 17; i++) stays[i] = i;
    x[0] = held[3] + stays[x[1]];
}
// ---- after the pass
buffer B { int x[]; };

void main() {
    int held[17];
    int stays[17];
    {
        {
            int i = 0;
            held[i] = i;
        }
        {
            int i = 1;
            held[i] = i;
        }
        {
            int i = 2;
            held[i] = i;
        }
        {
            int i = 3;
            held[i] = i;
        }
        {
            int i = 4;
            held[i] = i;
        }
        {
            int i = 5;
            held[i] = i;
        }
        {
            int i = 6;
            held[i] = i;
        }
        {
            int i = 7;
            held[i] = i;
        }
        {
            int i = 8;
            held[i] = i;
        }
        {
            int i = 9;
            held[i] = i;
        }
        {
            int i = 10;
            held[i] = i;
        }
        {
            int i = 11;
            held[i] = i;
        }
        {
            int i = 12;
            held[i] = i;
        }
        {
            int i = 13;
            held[i] = i;
        }
        {
            int i = 14;
            held[i] = i;
        }
        {
            int i = 15;
            held[i] = i;
        }
        {
            int i = 16;
            held[i] = i;
        }
    }
    for (int i = 0; i < 17; i++) {
        stays[i] = i;
    }
    x[0] = held[3] + stays[x[1]];
}
