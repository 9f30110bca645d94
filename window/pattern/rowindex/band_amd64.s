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
