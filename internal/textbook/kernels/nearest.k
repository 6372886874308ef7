// 256 1 16384 1 16777216 1
MAIN { float p[4], best = 1e30f;
  for (uint j = 0u; j < 4u; j++) p[j] = a[4u * GID.x + j];
  for (uint k = 0u; k < 64u; k++) { float d = 0.0f;
    for (uint j = 0u; j < 4u; j++) { float e = p[j] - a[4u * k + j]; d += e * e; }
    best = min(best, d); }
  c[GID.x] = best; }
