//go:build !purego

#include "textflag.h"

// FOUR lowers the minima in Y0 and raises the maxima in Y1. Given a NaN, each instruction keeps what the register has.
#define FOUR(row) \
	VMOVUPD (SI)(row*8), Y2; \
	VMOVUPD (DI)(row*8), Y3; \
	VMINPD  Y0, Y2, Y0;      \
	VMAXPD  Y1, Y3, Y1

// REDUCE leaves the extreme of the four numbers of Y in its first, as X.
#define REDUCE(EXTREME, Y, X) \
	VEXTRACTF128 $1, Y, X2; \
	EXTREME      X2, X, X;  \
	VPERMILPD    $1, X, X2; \
	EXTREME      X2, X, X

#define BROADCAST(bits, X, Y) \
	MOVQ         $bits, BX; \
	VMOVQ        BX, X;     \
	VPBROADCASTQ X, Y

// NEXT goes on to the next four rows, which AX counts, up to CX.
#define NEXT(loop) \
	ADDQ $4, AX; \
	CMPQ AX, CX; \
	JLT  loop

// PAIRWISE applies FIRST to a and p and to b and q, and SECOND to the two results.
#define PAIRWISE(FIRST, SECOND) \
	MOVQ         out+0(FP), DI;      \
	MOVQ         a+8(FP), SI;        \
	MOVQ         b+16(FP), DX;       \
	MOVQ         n+24(FP), CX;       \
	VBROADCASTSD p+32(FP), Y0;       \
	VBROADCASTSD q+40(FP), Y1;       \
	XORQ         AX, AX;             \
loop:                                \
	FIRST        (SI)(AX*8), Y0, Y2; \
	FIRST        (DX)(AX*8), Y1, Y3; \
	SECOND       Y3, Y2, Y2;         \
	VMOVUPD      Y2, (DI)(AX*8);     \
	NEXT(loop);                      \
	VZEROUPPER;                      \
	RET

// The last four rows may overlap the four before them, so n need not be a multiple of four.
TEXT ·extremesAVX2(SB), NOSPLIT, $0-40
	MOVQ lows+0(FP), SI
	MOVQ highs+8(FP), DI
	MOVQ n+16(FP), CX
	BROADCAST(0x7ff0000000000000, X0, Y0)
	BROADCAST(0xfff0000000000000, X1, Y1)
	SUBQ $4, CX
	XORQ AX, AX

loop:
	FOUR(AX)
	NEXT(loop)
	FOUR(CX)
	REDUCE(VMINPD, Y0, X0)
	REDUCE(VMAXPD, Y1, X1)
	VMOVSD X0, low+24(FP)
	VMOVSD X1, high+32(FP)
	VZEROUPPER
	RET

// AVX2 cannot convert 64-bit integers. But floats near 1.5 * 2^52 are one apart, so adding an integer to that float's bits
// adds it to its value, provided that the exponent stays the same. Y5 collects the bits that have changed.
TEXT ·convertAVX2(SB), NOSPLIT, $0-41
	MOVQ  out+0(FP), DI
	MOVQ  lanes+8(FP), SI
	MOVQ  n+16(FP), CX
	BROADCAST(0x7ff0000000000000, X0, Y0)
	BROADCAST(0xfff0000000000000, X1, Y1)
	BROADCAST(0x4338000000000000, X4, Y4)
	VPXOR Y5, Y5, Y5
	XORQ  AX, AX

loop:
	VPADDQ  (SI)(AX*8), Y4, Y2
	VPXOR   Y2, Y4, Y3
	VPOR    Y3, Y5, Y5
	VSUBPD  Y4, Y2, Y2
	VMOVUPD Y2, (DI)(AX*8)
	VMINPD  Y2, Y0, Y0
	VMAXPD  Y2, Y1, Y1
	NEXT(loop)
	REDUCE(VMINPD, Y0, X0)
	REDUCE(VMAXPD, Y1, X1)
	VMOVSD  X0, low+24(FP)
	VMOVSD  X1, high+32(FP)
	VPSRLQ  $52, Y5, Y5
	VPTEST  Y5, Y5
	SETEQ   fits+40(FP)
	VZEROUPPER
	RET

TEXT ·combineAVX2(SB), NOSPLIT, $0-48
	PAIRWISE(VMULPD, VADDPD)

TEXT ·divideAVX2(SB), NOSPLIT, $0-48
	PAIRWISE(VADDPD, VDIVPD)

// VMAXPD gives b if either is a NaN. Where b is the NaN, the blend takes a instead.
TEXT ·greaterAVX2(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	XORQ AX, AX

loop:
	VMOVUPD   (SI)(AX*8), Y0
	VMOVUPD   (DX)(AX*8), Y1
	VMAXPD    Y1, Y0, Y2
	VCMPPD    $3, Y1, Y1, Y3
	VBLENDVPD Y3, Y0, Y2, Y2
	VMOVUPD   Y2, (DI)(AX*8)
	NEXT(loop)
	VZEROUPPER
	RET

// Within four numbers, each pair is summed first, and then the first pair is added to the second. Y0 holds the sum of all earlier ones.
TEXT ·runningSumAVX2(SB), NOSPLIT, $0-24
	MOVQ   out+0(FP), DI
	MOVQ   numbers+8(FP), SI
	MOVQ   n+16(FP), CX
	VXORPD Y0, Y0, Y0
	XORQ   AX, AX

loop:
	VMOVUPD    (SI)(AX*8), Y1
	VPSLLDQ    $8, Y1, Y2
	VADDPD     Y2, Y1, Y1        // a, a+b, c, c+d
	VPERMILPD  $15, Y1, Y2       // a+b, a+b, c+d, c+d
	VPERM2F128 $0x01, Y2, Y2, Y3 // c+d, c+d, a+b, a+b
	VADDPD     Y3, Y2, Y4        // the sum of all four
	VPERM2F128 $0x08, Y2, Y2, Y3 // 0, 0, a+b, a+b
	VADDPD     Y3, Y1, Y1
	VADDPD     Y0, Y1, Y1
	VMOVUPD    Y1, (DI)(AX*8)
	VADDPD     Y4, Y0, Y0
	NEXT(loop)
	VZEROUPPER
	RET

// Within four numbers, each takes the maximum with the one before it, and then with the one two before.
// Y0 holds the maximum of all earlier ones, and Y4 the first best, which stands in for a NaN.
TEXT ·runningMaximumAVX2(SB), NOSPLIT, $0-32
	MOVQ         out+0(FP), DI
	MOVQ         numbers+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSD best+24(FP), Y0
	VMOVAPD      Y0, Y4
	XORQ         AX, AX

loop:
	VMOVUPD (SI)(AX*8), Y1
	VMAXPD  Y4, Y1, Y1
	VPERMPD $0x90, Y1, Y2
	VMAXPD  Y2, Y1, Y1
	VPERMPD $0x40, Y1, Y2
	VMAXPD  Y2, Y1, Y1
	VMAXPD  Y0, Y1, Y2
	VMOVUPD Y2, (DI)(AX*8)
	VPERMPD $0xff, Y1, Y1
	VMAXPD  Y1, Y0, Y0
	NEXT(loop)
	VZEROUPPER
	RET
