/*
 * jsonb.c
 *	  Shortcuts for looking up a key in a jsonb object.
 *
 * Core first copies a value that has a short header, to align it.  We read it
 * where it lies.  The format is that of utils/jsonb.h: a header, an entry for
 * each key and then for each value, and their data.  Keys are ordered by length
 * first.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/jsonb.h"

#include "base/hash.h"
#include "expr/calls/quick_call.h"
#include "keys/key_form.h"

/* Up to so many keys, all entries are walked for their offsets. */
#define MAX_KEYS 32

typedef enum Found
{
	FOUND_UNKNOWN, /* core must look */
	FOUND_NOTHING,
	FOUND_VALUE
} Found;

typedef struct Member
{
	JEntry entry;
	const char *data; /* of the whole object */
	uint32 start;
	uint32 end;
} Member;

static inline void
step_to(Member *member, const char *entries, uint32 n)
{
	member->entry = load_uint32(entries + n * sizeof(JEntry));
	member->start = member->end;
	member->end = JBE_OFFLENFLD(member->entry) +
				  (JBE_HAS_OFF(member->entry) ? 0 : member->start);
}

static pg_attribute_always_inline Found
find_member(FunctionCallInfo call, Member *member)
{
	const char *entries;
	KeyBytes key;
	uint32 header;
	uint32 nkeys;
	uint32 n = 0;

	if (unlikely(datum_is_toasted(call->args[0].value) ||
				 datum_is_toasted(call->args[1].value)))
		return FOUND_UNKNOWN;
	entries =
		key_bytes(FORM_VARLENA, call->args[0].value).data + sizeof(header);
	header = load_uint32(entries - sizeof(header));
	nkeys = header & JB_CMASK;
	if (!(header & JB_FOBJECT) || nkeys > MAX_KEYS)
		return FOUND_UNKNOWN;
	key = key_bytes(FORM_VARLENA, call->args[1].value);
	*member = (Member){.data = entries + (Size) 2 * nkeys * sizeof(JEntry)};
	for (;; n++)
	{
		if (n == nkeys)
			return FOUND_NOTHING;
		step_to(member, entries, n);
		if (key_bytes_equal(key, (KeyBytes){member->data + member->start,
											member->end - member->start}))
			break;
	}
	for (uint32 later = n + 1; later <= n + nkeys; later++)
		step_to(member, entries, later);
	return FOUND_VALUE;
}

static Datum
quick_exists(PG_FUNCTION_ARGS)
{
	Member member;
	Found found = find_member(fcinfo, &member);

	return found == FOUND_UNKNOWN ? call_original(fcinfo)
								  : BoolGetDatum(found == FOUND_VALUE);
}

/* A number or a container begins with padding. */
static inline KeyBytes
aligned_data(Member member)
{
	return (KeyBytes){member.data + INTALIGN(member.start),
					  member.end - INTALIGN(member.start)};
}

static Datum
quick_field(PG_FUNCTION_ARGS)
{
	Member member;
	Found found = find_member(fcinfo, &member);

	if (found == FOUND_NOTHING)
		PG_RETURN_NULL();
	if (found == FOUND_UNKNOWN || !JBE_ISCONTAINER(member.entry))
		return call_original(fcinfo);
	return PointerGetDatum(cstring_to_text_with_len(
		aligned_data(member).data, (int) aligned_data(member).length));
}

static Datum
quick_field_text(PG_FUNCTION_ARGS)
{
	Member member;
	Found found = find_member(fcinfo, &member);
	KeyBytes number;

	if (found == FOUND_NOTHING ||
		(found == FOUND_VALUE && JBE_ISNULL(member.entry)))
		PG_RETURN_NULL();
	if (found == FOUND_VALUE && JBE_ISSTRING(member.entry))
		return PointerGetDatum(cstring_to_text_with_len(
			member.data + member.start, (int) (member.end - member.start)));
	if (found == FOUND_UNKNOWN || !JBE_ISNUMERIC(member.entry))
		return call_original(fcinfo);
	number = aligned_data(member);
	return CStringGetTextDatum(DatumGetCString(DirectFunctionCall1(
		numeric_out, PointerGetDatum(memcpy(palloc(number.length), number.data,
											number.length)))));
}

PGFunction
find_jsonb_shortcut(Oid function)
{
	return function == F_JSONB_EXISTS			   ? quick_exists
		   : function == F_JSONB_OBJECT_FIELD	   ? quick_field
		   : function == F_JSONB_OBJECT_FIELD_TEXT ? quick_field_text
												   : NULL;
}
