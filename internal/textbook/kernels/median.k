// 64 1 65536 1 67108864 1
MAIN { float v[16];
  for (int i = 0; i < 16; i++) { float x = a[16u * GID.x + uint(i)]; int j = i; for (; j > 0 && v[j - 1] > x; j--) v[j] = v[j - 1]; v[j] = x; }
  c[GID.x] = v[8]; }
