// 256 1 262144 1 67108864 1
SHARED float t[256];
MAIN { uint l = LID.x; t[l] = a[GID.x]; barrier();
  for (uint s = 1u; s < 256u; s *= 2u) { float before = l >= s ? t[l - s] : 0.0f; barrier(); t[l] += before; barrier(); }
  c[GID.x] = t[l]; }
