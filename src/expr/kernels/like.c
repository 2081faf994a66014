/*
 * like.c
 *	  LIKE patterns that can be matched by searching for bytes.
 *
 * With "%" as the only wildcard, the first part of a pattern is a prefix, the
 * last a suffix, and the others can each be taken where they first occur.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "expr/kernels/like.h"

/* Returns NULL for any other pattern.  The result points into "pattern". */
LikePattern *
like_compile(const char *pattern)
{
	LikePattern *compiled;
	int nparts = 1;

	for (const char *c = pattern; *c != '\0'; c++)
		nparts += *c == '%';

	/* In other encodings, equal bytes may straddle two characters. */
	if (nparts == 1 || strpbrk(pattern, "_\\") != NULL ||
		(GetDatabaseEncoding() != PG_UTF8 &&
		 pg_database_encoding_max_length() > 1))
		return NULL;

	compiled = palloc(offsetof(LikePattern, parts) + nparts * sizeof(KeyBytes));
	compiled->nparts = nparts;
	for (int p = 0; p < nparts; p++)
	{
		compiled->parts[p] = (KeyBytes){pattern, strcspn(pattern, "%")};
		pattern += compiled->parts[p].length + 1;
	}
	return compiled;
}

/* The end of the first occurrence of "part" in [start, end), or NULL. */
static const char *
skip_past(KeyBytes part, const char *start, const char *end)
{
	const int64 last = (int64) part.length - 1;

	if (last < 0)
		return start;
	for (; end - start > last; start++)
	{
		/* Two bytes seldom agree by chance, so this is well predicted. */
		if (likely((start[0] ^ part.data[0]) | (start[last] ^ part.data[last])))
			continue;
		if (memcmp(start, part.data, part.length) == 0)
			return start + part.length;
		CHECK_FOR_INTERRUPTS();
	}
	return NULL;
}

bool
like_matches(const LikePattern *pattern, KeyBytes value)
{
	const KeyBytes prefix = pattern->parts[0];
	const KeyBytes suffix = pattern->parts[pattern->nparts - 1];
	const char *start;
	const char *end;

	if (value.length < prefix.length + suffix.length)
		return false;
	start = value.data + prefix.length;
	end = value.data + value.length - suffix.length;
	if (memcmp(value.data, prefix.data, prefix.length) != 0 ||
		memcmp(end, suffix.data, suffix.length) != 0)
		return false;
	for (int p = 1; p < pattern->nparts - 1 && start != NULL; p++)
		start = skip_past(pattern->parts[p], start, end);
	return start != NULL;
}
