TEXT ·enter(SB), 0, $16-20
	MOVD code+0(FP), R1
	MOVD state+8(FP), R0
	CALL (R1)
	MOVW R0, ret+16(FP)
	RET
