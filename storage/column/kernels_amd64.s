#include "textflag.h"

// Every kernel takes a positive multiple of eight rows.

// STORE_EIGHT stores Y0 and Y1, and repeats the loop while rows remain.
#define STORE_EIGHT \
	VMOVDQU Y0, (DI)   \
	VMOVDQU Y1, 32(DI) \
	ADDQ    $64, DI    \
	SUBQ    $8, CX     \
	JNZ     loop       \
	VZEROUPPER

#define WIDEN_ARGUMENTS \
	MOVQ         dst+0(FP), DI   \
	MOVQ         src+8(FP), SI   \
	MOVQ         n+16(FP), CX    \
	VPBROADCASTQ base+24(FP), Y2 \
	VPBROADCASTQ step+32(FP), Y3 \
	VPSRLQ       $32, Y3, Y4

// SCALE gives base + step*Y. AVX2 multiplies 32 bits by 32, so the step is taken in halves.
#define SCALE(Y) \
	VPMULUDQ Y4, Y, Y5   \
	VPMULUDQ Y3, Y, Y    \
	VPSLLQ   $32, Y5, Y5 \
	VPADDQ   Y2, Y, Y    \
	VPADDQ   Y5, Y, Y

#define WIDEN(LOAD, WIDTH) \
	LOAD (SI), Y0          \
	LOAD (4*WIDTH)(SI), Y1 \
	ADDQ $(8*WIDTH), SI    \
	SCALE(Y0)              \
	SCALE(Y1)

TEXT ·widen8(SB), NOSPLIT, $0-40
	WIDEN_ARGUMENTS

loop:
	WIDEN(VPMOVZXBQ, 1)
	STORE_EIGHT
	RET

TEXT ·widen16(SB), NOSPLIT, $0-40
	WIDEN_ARGUMENTS

loop:
	WIDEN(VPMOVZXWQ, 2)
	STORE_EIGHT
	RET

TEXT ·widen32(SB), NOSPLIT, $0-40
	WIDEN_ARGUMENTS

loop:
	WIDEN(VPMOVZXDQ, 4)
	STORE_EIGHT
	RET

// The step must be one.
TEXT ·widen64(SB), NOSPLIT, $0-40
	WIDEN_ARGUMENTS

loop:
	VPADDQ (SI), Y2, Y0
	VPADDQ 32(SI), Y2, Y1
	ADDQ   $64, SI
	STORE_EIGHT
	RET

TEXT ·rampAVX2(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         n+8(FP), CX
	MOVQ         first+16(FP), SI
	VPBROADCASTQ stride+24(FP), Y2
	VMOVDQU      (SI), Y1
	VPSUBQ       Y2, Y1, Y1

loop:
	VPADDQ Y2, Y1, Y0
	VPADDQ Y2, Y0, Y1
	STORE_EIGHT
	RET

// AVX2 cannot convert an int64. Adding one to the bits of 1.5 * 2^52 gives that double plus the integer.
TEXT ·divideAVX2(SB), NOSPLIT, $0-24
	MOVQ         lane+0(FP), DI
	MOVQ         n+8(FP), CX
	VBROADCASTSD divisor+16(FP), Y3
	MOVQ         $0x4338000000000000, AX
	VMOVQ        AX, X2
	VPBROADCASTQ X2, Y2

loop:
	VPADDQ (DI), Y2, Y0
	VPADDQ 32(DI), Y2, Y1
	VSUBPD Y2, Y0, Y0
	VSUBPD Y2, Y1, Y1
	VDIVPD Y3, Y0, Y0
	VDIVPD Y3, Y1, Y1
	STORE_EIGHT
	RET

// SUM_FOUR turns a, b, c, d into their running sums plus the carry in Y2, and adds their total to the carry.
#define SUM_FOUR(Y) \
	VPSLLDQ  $8, Y, Y4         \
	VPADDQ   Y4, Y, Y          \
	VPERMQ   $0x55, Y, Y4      \
	VPBLENDD $0x0f, Y3, Y4, Y4 \
	VPADDQ   Y4, Y, Y          \
	VPERMQ   $0xff, Y, Y4      \
	VPADDQ   Y2, Y, Y          \
	VPADDQ   Y4, Y2, Y2

TEXT ·accumulateAVX2(SB), NOSPLIT, $0-16
	MOVQ  lane+0(FP), DI
	MOVQ  n+8(FP), CX
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3

loop:
	VMOVDQU (DI), Y0
	VMOVDQU 32(DI), Y1
	SUM_FOUR(Y0)
	SUM_FOUR(Y1)
	STORE_EIGHT
	RET
