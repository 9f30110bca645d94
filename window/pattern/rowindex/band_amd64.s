//go:build !purego

#include "textflag.h"

// The predicates of VCMPPD for the bound, in Y0, against a number. Both are false for NaN.
#define BOUND_AT_MOST $0x12
#define BOUND_AT_LEAST $0x1d

// EIGHT leaves in OUT the bits of eight numbers, from row on. It packs two sets of four masks into one register,
// whose 64-bit parts then hold numbers 0-1, 4-5, 2-3 and 6-7, and puts those in order.
#define EIGHT(TEST, row, OUT) \
	VCMPPD    TEST, (row*8)(SI), Y0, Y1;    \
	VCMPPD    TEST, (row*8+32)(SI), Y0, Y2; \
	VSHUFPS   $0x88, Y2, Y1, Y1;            \
	VPERMPD   $0xd8, Y1, Y1;                \
	VMOVMSKPS Y1, OUT

#define GROUP(TEST) \
	EIGHT(TEST, 0, AX);  \
	EIGHT(TEST, 8, BX);  \
	EIGHT(TEST, 16, CX); \
	EIGHT(TEST, 24, DX); \
	SHLL $8, BX;         \
	SHLL $16, CX;        \
	SHLL $24, DX;        \
	ORL  BX, AX;         \
	ORL  DX, CX;         \
	ORL  CX, AX;         \
	VZEROUPPER

TEXT ·atLeastAVX2(SB), NOSPLIT, $0-20
	MOVQ         numbers+0(FP), SI
	VBROADCASTSD bound+8(FP), Y0
	GROUP(BOUND_AT_MOST)
	MOVL         AX, ret+16(FP)
	RET

TEXT ·atMostAVX2(SB), NOSPLIT, $0-20
	MOVQ         numbers+0(FP), SI
	VBROADCASTSD bound+8(FP), Y0
	GROUP(BOUND_AT_LEAST)
	MOVL         AX, ret+16(FP)
	RET

// FOUR lowers the minima in Y0 and raises the maxima in Y1. Given a NaN, each instruction keeps what the register has.
#define FOUR(row) \
	VMOVUPD (row*8)(SI), Y2; \
	VMOVUPD (row*8)(DI), Y3; \
	VMINPD  Y0, Y2, Y0;      \
	VMAXPD  Y1, Y3, Y1

// REDUCE leaves the extreme of the four numbers of Y in its first, as X.
#define REDUCE(EXTREME, Y, X) \
	VEXTRACTF128 $1, Y, X2; \
	EXTREME      X2, X, X;  \
	VPERMILPD    $1, X, X2; \
	EXTREME      X2, X, X

TEXT ·extremesAVX2(SB), NOSPLIT, $0-48
	MOVQ         lows+0(FP), SI
	MOVQ         highs+8(FP), DI
	VBROADCASTSD above+16(FP), Y0
	VBROADCASTSD below+24(FP), Y1
	FOUR(0); FOUR(4); FOUR(8); FOUR(12); FOUR(16); FOUR(20); FOUR(24); FOUR(28)
	REDUCE(VMINPD, Y0, X0)
	REDUCE(VMAXPD, Y1, X1)
	VMOVSD       X0, low+32(FP)
	VMOVSD       X1, high+40(FP)
	VZEROUPPER
	RET
