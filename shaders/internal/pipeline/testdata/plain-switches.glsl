buffer B { int i; };
void main() {
    while (i < 9) {
        switch (i++) { case 1: continue; case 2: i += 2; }
        switch (i) { default: if (i == 5) break; i++; }
        switch (i) { default: i++; }
    }
}
// ---- after the pass
buffer B { int i; };

void main() {
    while (i < 9) {
        int value = i;
        i = value + 1;
        bool next_round = false;
        switch (value) {
        case 1: {
            next_round = true;
            break;
        }
        case 2: {
            i += 2;
            break;
        }
        default: {
            break;
        }
        }
        if (next_round) {
            continue;
        }
        while (true) {
            if (i == 5) {
                break;
            }
            i += 1;
            break;
        }
        {
            i += 1;
        }
    }
}
