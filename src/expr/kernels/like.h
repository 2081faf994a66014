/*
 * like.h
 *	  LIKE patterns that can be matched by searching for bytes.
 */
#ifndef HASHREL_LIKE_H
#define HASHREL_LIKE_H

#include "keys/key_form.h"

#define EACH_BYTE(byte) (UINT64CONST(0x0101010101010101) * (uint8) (byte))

/* The text before, between and after a pattern's percent signs. */
typedef struct LikePattern
{
	int nparts; /* at least two */
	KeyBytes parts[FLEXIBLE_ARRAY_MEMBER];
} LikePattern;

extern LikePattern *like_compile(const char *pattern);
extern bool like_matches(const LikePattern *pattern, KeyBytes value);

#endif
