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

#include "base/hash.h"
#include "expr/kernels/like.h"

/*
 * Split a pattern at its percent signs.  Returns NULL unless it can be matched
 * by searching for bytes, and else one allocation.
 */
LikePattern *
like_compile(const char *pattern)
{
	LikePattern *compiled;
	int nparts = 1;
	char *next;

	for (const char *c = pattern; *c != '\0'; c++)
		if (*c == '%')
			nparts++;
		else if (*c == '_' || (*c == '\\' && *++c == '\0'))
			return NULL;

	/* In other encodings, equal bytes may straddle two characters. */
	if (nparts == 1 || (GetDatabaseEncoding() != PG_UTF8 &&
						pg_database_encoding_max_length() > 1))
		return NULL;
	compiled = palloc(offsetof(LikePattern, parts) + nparts * sizeof(KeyBytes) +
					  strlen(pattern));
	compiled->nparts = nparts;
	next = (char *) &compiled->parts[nparts];
	for (int p = 0; p < nparts; p++, pattern++)
	{
		const char *start = next;

		for (; *pattern != '%' && *pattern != '\0'; pattern++)
			*next++ = *(pattern += *pattern == '\\');
		compiled->parts[p] = (KeyBytes){start, (uint32) (next - start)};
	}
	return compiled;
}

/* Might the part begin at one of the eight bytes from "start" on? */
static inline bool
may_begin_within_word(KeyBytes part, const char *start)
{
	const uint32 last = part.length - 1;
	uint64 differences = (load_word(start) ^ EACH_BYTE(part.data[0])) |
						 (load_word(start + last) ^ EACH_BYTE(part.data[last]));

	return ((differences - EACH_BYTE(1)) & ~differences & EACH_BYTE(0x80)) != 0;
}

/*
 * The end of the first occurrence of "part" in [start, end), or NULL.  Its
 * first and last bytes seldom both agree by chance, so those are what is looked
 * for.
 */
static const char *
skip_past(KeyBytes part, const char *start, const char *end)
{
	const int64 last = (int64) part.length - 1;
	const int64 places = end - start - last;

	if (last < 0)
		return start;
	for (int64 first = 0; first < places; first += sizeof(uint64))
	{
		/* The final word overlaps the one before. */
		if (places >= 8 && likely(!may_begin_within_word(
							   part, start + Min(first, places - 8))))
			continue;
		for (const char *c = start + first; c < start + Min(first + 8, places);
			 c++)
			if (((c[0] ^ part.data[0]) | (c[last] ^ part.data[last])) == 0 &&
				memcmp(c, part.data, part.length) == 0)
				return c + part.length;
		CHECK_FOR_INTERRUPTS();
	}
	return NULL;
}

static inline bool
begins_with(const char *data, KeyBytes part)
{
	return part.length == 0 || (data[0] == part.data[0] &&
								memcmp(data, part.data, part.length) == 0);
}

/* Does the whole value match?  Bytes are compared, whatever the collation. */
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
	if (!begins_with(value.data, prefix) || !begins_with(end, suffix))
		return false;
	for (int p = 1; p < pattern->nparts - 1 && start != NULL; p++)
		start = skip_past(pattern->parts[p], start, end);
	return start != NULL;
}
