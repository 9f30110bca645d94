//go:build !purego

#include "textflag.h"

// Each test compares four lanes of a, in Y0, with four of b, in Y1, and leaves their masks in Y0.
#define INTEGER_EQUAL VPCMPEQQ Y1, Y0, Y0
#define INTEGER_LESS VPCMPGTQ Y0, Y1, Y0

// a = b, or both are NaN.
#define FLOAT_EQUAL \
	VCMPPD $3, Y0, Y0, Y2; \
	VCMPPD $3, Y1, Y1, Y3; \
	VCMPPD $0, Y1, Y0, Y0; \
	VANDPD Y2, Y3, Y2;     \
	VORPD  Y2, Y0, Y0

// Not a >= b, and a is not NaN.
#define FLOAT_LESS \
	VCMPPD $7, Y0, Y0, Y2; \
	VCMPPD $9, Y1, Y0, Y0; \
	VANDPD Y2, Y0, Y0

// FOUR adds the bits of four rows, from row on, to AX.
#define FOUR(TEST, row) \
	VMOVDQU   (row*8)(SI), Y0; \
	VMOVDQU   (row*8)(DX), Y1; \
	TEST;                      \
	VMOVMSKPD Y0, BX;          \
	SHLQ      $(row), BX;      \
	ORQ       BX, AX

#define SIXTEEN(TEST, row) FOUR(TEST, row); FOUR(TEST, (row+4)); FOUR(TEST, (row+8)); FOUR(TEST, (row+12))

#define KERNEL(TEST) \
	MOVQ out+0(FP), DI;    \
	MOVQ words+8(FP), CX;  \
	MOVQ a+16(FP), SI;     \
	MOVQ b+24(FP), DX;     \
	MOVQ aStep+32(FP), R8; \
	MOVQ bStep+40(FP), R9; \
block:                     \
	XORL AX, AX;           \
	SIXTEEN(TEST, 0);      \
	SIXTEEN(TEST, 16);     \
	SIXTEEN(TEST, 32);     \
	SIXTEEN(TEST, 48);     \
	MOVQ AX, (DI);         \
	ADDQ $8, DI;           \
	LEAQ (SI)(R8*8), SI;   \
	LEAQ (DX)(R9*8), DX;   \
	DECQ CX;               \
	JNZ  block;            \
	VZEROUPPER;            \
	RET

TEXT ·integerEqualAVX2(SB), NOSPLIT, $0-48
	KERNEL(INTEGER_EQUAL)

TEXT ·integerLessAVX2(SB), NOSPLIT, $0-48
	KERNEL(INTEGER_LESS)

TEXT ·floatEqualAVX2(SB), NOSPLIT, $0-48
	KERNEL(FLOAT_EQUAL)

TEXT ·floatLessAVX2(SB), NOSPLIT, $0-48
	KERNEL(FLOAT_LESS)
