TEXT ·enter(SB), 0, $16-20
	MOVD code+0(FP), R1
	MOVD state+8(FP), R0
	ISB  $15 // this core may have fetched instructions before another wrote the code
	CALL (R1)
	MOVW R0, ret+16(FP)
	RET
