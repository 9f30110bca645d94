//go:build !purego

#include "textflag.h"

// The predicates of VCMPPD for a bound against a number. Both are false for NaN.
#define BOUND_AT_MOST $0x12
#define BOUND_AT_LEAST $0x1d

// Each test leaves in Y the masks of four rows. The highs are at SI and their bound in Y0; the lows are at DI and theirs in Y3.
#define AT_LEAST(row, Y) VCMPPD BOUND_AT_MOST, (row*8)(SI), Y0, Y
#define AT_MOST(row, Y) VCMPPD BOUND_AT_LEAST, (row*8)(DI), Y3, Y
#define EITHER(row, Y) AT_LEAST(row, Y); AT_MOST(row, Y4); VORPD Y4, Y, Y
#define BOTH(row, Y) AT_LEAST(row, Y); AT_MOST(row, Y4); VANDPD Y4, Y, Y

// EIGHT leaves in OUT the bits of eight numbers, from row on. It packs two sets of four masks into one register,
// whose 64-bit parts then hold numbers 0-1, 4-5, 2-3 and 6-7, and puts those in order.
#define EIGHT(TEST, row, OUT) \
	TEST(row, Y1);               \
	TEST((row+4), Y2);           \
	VSHUFPS   $0x88, Y2, Y1, Y1; \
	VPERMPD   $0xd8, Y1, Y1;     \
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
	MOVQ         highs+0(FP), SI
	VBROADCASTSD bound+8(FP), Y0
	GROUP(AT_LEAST)
	MOVL         AX, ret+16(FP)
	RET

TEXT ·atMostAVX2(SB), NOSPLIT, $0-20
	MOVQ         lows+0(FP), DI
	VBROADCASTSD bound+8(FP), Y3
	GROUP(AT_MOST)
	MOVL         AX, ret+16(FP)
	RET

TEXT ·eitherAVX2(SB), NOSPLIT, $0-36
	MOVQ         lows+0(FP), DI
	MOVQ         highs+8(FP), SI
	VBROADCASTSD atLeast+16(FP), Y0
	VBROADCASTSD atMost+24(FP), Y3
	GROUP(EITHER)
	MOVL         AX, ret+32(FP)
	RET

TEXT ·bothAVX2(SB), NOSPLIT, $0-36
	MOVQ         lows+0(FP), DI
	MOVQ         highs+8(FP), SI
	VBROADCASTSD atLeast+16(FP), Y0
	VBROADCASTSD atMost+24(FP), Y3
	GROUP(BOTH)
	MOVL         AX, ret+32(FP)
	RET
