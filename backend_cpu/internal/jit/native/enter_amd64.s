// The frame makes the assembler save BP, and check for preemption on the way in.
TEXT ·enter(SB), 0, $8-20
	MOVQ code+0(FP), CX
	MOVQ state+8(FP), AX
	CALL CX
	MOVL AX, ret+16(FP)
	RET
