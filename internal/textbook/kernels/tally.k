// 256 1 4096 1 1048576 67108864
SHARED uint t[256];
MAIN { uint l = LID.x; t[l] = 0u; barrier();
  for (uint i = l; i < 16384u; i += 256u) ADD(t[u[WID.x * 16384u + i] >> 24u], 1u);
  barrier();
  c[GID.x] = float(t[l]); }
