buffer B { int i; vec2 kept; };
struct S { float a[3]; mat2 m; };
shared vec2 v;
void main() { S s; v[i] += 1.0; s.a[i] = 2.0; s.m[i].y = 3.0; s.m = mat2(4); kept[i] = s.a[0] + s.m[0].x; }
// ---- after the pass
struct S {
    float a[3];
    mat2 m;
};

buffer B { int i; vec2 kept; };
shared vec2 v;

void main() {
    S s;
    {
        int index = i;
        float value = v[index] + 1.0;
        if (index == 0) {
            v[0] = value;
        } else if (index == 1) {
            v[1] = value;
        }
    }
    {
        int index = i;
        float value = 2.0;
        float part[3] = s.a;
        part[index] = value;
        s.a = part;
    }
    {
        int index = i;
        float value = 3.0;
        if (index == 0) {
            s.m[0].y = value;
        } else if (index == 1) {
            s.m[1].y = value;
        }
    }
    {
        mat2 value = mat2(vec2(4.0, 0.0), vec2(0.0, 4.0));
        s.m[0] = value[0];
        s.m[1] = value[1];
    }
    kept[i] = s.a[0] + s.m[0].x;
}
