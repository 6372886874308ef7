buffer B { int x[4]; ivec3 v; };
int next(inout int i) { return i++; }
void main() {
    int i = 0;
    x[next(i)] = i > 0 && next(i) > 1 ? x[1] : 2;
    v.zx = ivec2(i, 1);
    switch (i) { case 1: x[2]++; case 2: x[3]++; }
}
// ---- after the pass
buffer B { int x[4]; ivec3 v; };

int next(inout int i) {
    int i_was = i;
    i += 1;
    return i_was;
}

void main() {
    int i = 0;
    int next_result = next(i);
    int chosen;
    bool holds = i > 0;
    if (holds) {
        int next_result_2 = next(i);
        holds = next_result_2 > 1;
    }
    if (holds) {
        chosen = x[1];
    } else {
        chosen = 2;
    }
    x[next_result] = chosen;
    ivec2 lanes = ivec2(i, 1);
    v.z = lanes.x;
    v.x = lanes.y;
    int selector = i;
    switch (selector) {
    case 1:
    case 2: {
        if (selector == 1) {
            x[2] += 1;
        }
        x[3] += 1;
        break;
    }
    default: {
        break;
    }
    }
}
