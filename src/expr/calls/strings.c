/*
 * strings.c
 *	  Shortcuts for functions of strings, most of them for ASCII.
 *
 * In every server encoding, a string whose bytes are all below 128 has one
 * character for each.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/formatting.h"

#include "base/hash.h"
#include "expr/calls/quick_call.h"
#include "expr/kernels/like.h"

/* A longer string is not folded on the stack. */
#define MAX_FOLDED_BYTES 2048

/* The last pattern of a LIKE or ILIKE. */
typedef struct Pattern
{
	KeyBytes text;
	LikePattern *compiled; /* NULL if we cannot match it */
} Pattern;

/* Returns false for a value that is toasted. */
static inline bool
read_argument(FunctionCallInfo call, int n, KeyBytes *bytes)
{
	if (unlikely(datum_is_toasted(call->args[n].value)))
		return false;
	*bytes = key_bytes(FORM_VARLENA, call->args[n].value);
	return true;
}

static inline bool
is_ascii(KeyBytes bytes)
{
	uint64 all = 0;

	if (bytes.length < sizeof(uint64))
		for (uint32 b = 0; b < bytes.length; b++)
			all |= (uint8) bytes.data[b];
	else
		for (uint32 b = 0; b < bytes.length; b += sizeof(uint64))
			all |=
				load_word(bytes.data + Min(b, bytes.length - sizeof(uint64)));
	return (all & EACH_BYTE(0x80)) == 0;
}

/* Copy ASCII, changing the case of the letters that begin with "first". */
static inline void
change_case(KeyBytes bytes, char first, char *to)
{
	if (bytes.length < sizeof(uint64))
		for (uint32 b = 0; b < bytes.length; b++)
			to[b] = (char) (bytes.data[b] ^
							((uint8) (bytes.data[b] - first) < 26) << 5);
	else
		for (uint32 b = 0; b < bytes.length; b += sizeof(uint64))
		{
			Size offset = Min(b, bytes.length - sizeof(uint64));
			uint64 word = load_word(bytes.data + offset);

			/*
			 * The sums carry into a byte's top bit from "first", and past "z".
			 */
			word ^= (((word + EACH_BYTE(128 - first)) ^
					  (word + EACH_BYTE(128 - first - 26))) &
					 EACH_BYTE(0x80)) >>
					2;
			memcpy(to + offset, &word, sizeof(word));
		}
}

static inline Datum
with_other_case(FunctionCallInfo call, char first)
{
	KeyBytes bytes;
	text *result;

	if (!read_argument(call, 0, &bytes) || !is_ascii(bytes))
		return call_original(call);
	result = palloc(VARHDRSZ + bytes.length);
	SET_VARSIZE(result, VARHDRSZ + bytes.length);
	change_case(bytes, first, VARDATA(result));
	return PointerGetDatum(result);
}

static Datum
quick_lower(PG_FUNCTION_ARGS)
{
	return with_other_case(fcinfo, 'A');
}

static Datum
quick_upper(PG_FUNCTION_ARGS)
{
	return with_other_case(fcinfo, 'a');
}

static Datum
quick_length(PG_FUNCTION_ARGS)
{
	KeyBytes bytes;

	if (!read_argument(fcinfo, 0, &bytes) || !is_ascii(bytes))
		return call_original(fcinfo);
	return Int32GetDatum((int32) bytes.length);
}

/* "count" characters after the first "skipped". */
static inline Datum
take_characters(FunctionCallInfo call, int64 skipped, int64 count)
{
	KeyBytes bytes;

	if (skipped < 0 || count < 0 || !read_argument(call, 0, &bytes))
		return call_original(call);
	bytes.length = (uint32) Min(bytes.length, skipped + count);
	if (!is_ascii(bytes))
		return call_original(call);
	skipped = Min(skipped, bytes.length);
	return PointerGetDatum(cstring_to_text_with_len(
		bytes.data + skipped, (int) (bytes.length - skipped)));
}

static Datum
quick_left(PG_FUNCTION_ARGS)
{
	return take_characters(fcinfo, 0, PG_GETARG_INT32(1));
}

static Datum
quick_substring(PG_FUNCTION_ARGS)
{
	return take_characters(fcinfo, (int64) PG_GETARG_INT32(1) - 1,
						   PG_NARGS() > 2 ? PG_GETARG_INT32(2) : PG_INT32_MAX);
}

/* No byte of a longer character is ASCII. */
static Datum
quick_split_part(PG_FUNCTION_ARGS)
{
	int32 wanted = PG_GETARG_INT32(2);
	KeyBytes rest;
	KeyBytes separator;
	const char *found;

	if (wanted < 1 || !read_argument(fcinfo, 0, &rest) ||
		!read_argument(fcinfo, 1, &separator) || separator.length != 1 ||
		!is_ascii(separator))
		return call_original(fcinfo);
	while ((found = memchr(rest.data, separator.data[0], rest.length)) !=
			   NULL &&
		   wanted > 1)
	{
		rest = (KeyBytes){found + 1,
						  rest.length - (uint32) (found + 1 - rest.data)};
		wanted--;
	}
	return PointerGetDatum(cstring_to_text_with_len(
		rest.data, wanted > 1	   ? 0
				   : found != NULL ? (int) (found - rest.data)
								   : (int) rest.length));
}

/* The call's pattern, or NULL.  It changes only with parameters. */
static inline const LikePattern *
find_pattern(FunctionCallInfo call, bool ignores_case)
{
	QuickCall *quick = quick_call_of(call);
	Pattern *last = quick->state;
	MemoryContext caller;
	KeyBytes text;
	char *folded;

	if (!read_argument(call, 1, &text))
		return NULL;
	if (likely(last != NULL && key_bytes_equal(last->text, text)))
		return last->compiled;
	if (last != NULL && last->compiled != NULL)
		pfree(last->compiled);
	if (last != NULL)
		pfree(last);
	caller = MemoryContextSwitchTo(GetMemoryChunkContext(quick));
	last = quick->state = palloc0(sizeof(Pattern) + text.length);
	last->text =
		(KeyBytes){memcpy(last + 1, text.data, text.length), text.length};
	folded = ignores_case ? asc_tolower(text.data, text.length)
						  : pnstrdup(text.data, text.length);
	if (!ignores_case || is_ascii(text))
		last->compiled = like_compile(folded);
	pfree(folded);
	MemoryContextSwitchTo(caller);
	return last->compiled;
}

static inline Datum
match(FunctionCallInfo call, bool ignores_case, bool negates)
{
	const LikePattern *pattern = find_pattern(call, ignores_case);
	char folded[MAX_FOLDED_BYTES];
	KeyBytes value;

	if (pattern == NULL || !read_argument(call, 0, &value) ||
		(ignores_case && (value.length > MAX_FOLDED_BYTES || !is_ascii(value))))
		return call_original(call);
	if (ignores_case)
	{
		change_case(value, 'A', folded);
		value.data = folded;
	}
	return BoolGetDatum(like_matches(pattern, value) != negates);
}

static Datum
quick_like(PG_FUNCTION_ARGS)
{
	return match(fcinfo, false, fcinfo->flinfo->fn_oid == F_TEXTNLIKE);
}

static Datum
quick_ilike(PG_FUNCTION_ARGS)
{
	return match(fcinfo, true, fcinfo->flinfo->fn_oid == F_TEXTICNLIKE);
}

/*
 * Does the collation change the case of ASCII in the usual way?  Turkish does
 * not.
 */
static bool
has_usual_case(Oid collation)
{
	static const char letters[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
	const Size count = strlen(letters);

	return strcmp(str_tolower(letters, count, collation),
				  asc_tolower(letters, count)) == 0 &&
		   strcmp(str_toupper(letters, count, collation),
				  asc_toupper(letters, count)) == 0;
}

PGFunction
find_string_shortcut(Oid function, Oid collation, const List *args)
{
	switch (function)
	{
		case F_CHAR_LENGTH_TEXT:
		case F_LENGTH_TEXT:
			return quick_length;
		case F_LEFT:
			return quick_left;
		case F_SUBSTR_TEXT_INT4:
		case F_SUBSTR_TEXT_INT4_INT4:
		case F_SUBSTRING_TEXT_INT4:
		case F_SUBSTRING_TEXT_INT4_INT4:
			return quick_substring;
		case F_SPLIT_PART:
			return collation_compares_bytes(collation) ? quick_split_part
													   : NULL;
		case F_LOWER_TEXT:
			return OidIsValid(collation) && has_usual_case(collation)
					   ? quick_lower
					   : NULL;
		case F_UPPER_TEXT:
			return OidIsValid(collation) && has_usual_case(collation)
					   ? quick_upper
					   : NULL;
		case F_TEXTLIKE:
		case F_TEXTNLIKE:
			return collation_compares_bytes(collation) &&
						   !contain_var_clause(lsecond(args))
					   ? quick_like
					   : NULL;
		case F_TEXTICLIKE:
		case F_TEXTICNLIKE:
			return collation_compares_bytes(collation) &&
						   !contain_var_clause(lsecond(args)) &&
						   has_usual_case(collation)
					   ? quick_ilike
					   : NULL;
		default:
			return NULL;
	}
}
