// T is a square matrix, and V a vector of three of its components.

// The adjugate over the determinant. For four columns the cofactors come from
// cross products of the columns' first three components.
T inverted(T m) {
#if ROWS == 2
    return T(m[1].y, -m[0].y, -m[1].x, m[0].x) / determinant(m);
#elif ROWS == 3
    T rows = T(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transpose(rows) / dot(m[0], rows[0]);
#else
    V a = m[0].xyz, b = m[1].xyz, c = m[2].xyz, d = m[3].xyz;
    V s = cross(a, b), t = cross(c, d), u = a * m[1].w - b * m[0].w, v = c * m[3].w - d * m[2].w;
    T rows = T(cross(b, v) + t * m[1].w, -dot(b, t), cross(v, a) - t * m[0].w, dot(a, t),
        cross(d, u) + s * m[3].w, -dot(d, s), cross(u, c) - s * m[2].w, dot(c, s));
    return transpose(rows) / (dot(s, v) + dot(t, u));
#endif
}
