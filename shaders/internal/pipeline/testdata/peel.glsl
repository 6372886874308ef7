buffer B { int x; };
void main() {
    int v[3] = int[](1, 5, 0), j = 2;
    for (; j > 0 && v[j - 1] > x; j--) v[j] = v[j - 1];
    v[j] = x;
    x = v[1];
}
// ---- after the pass
buffer B { int x; };

void main() {
    int v[3] = int[3](1, 5, 0);
    int j = 2;
    {
        bool going = true;
        {
            int j_2 = 2;
            going = going && v[1] > x;
            if (going) {
                v[2] = v[1];
                j = 1;
            }
        }
        {
            int j_3 = 1;
            going = going && v[0] > x;
            if (going) {
                v[1] = v[0];
                j = 0;
            }
        }
    }
    {
        int at = j;
        int value = x;
        v[0] = at == 0 ? value : v[0];
        v[1] = at == 1 ? value : v[1];
        v[2] = at == 2 ? value : v[2];
    }
    x = v[1];
}
