/*
 * key_form.h
 *	  How the values of an equality reduce to a word or to bytes.
 */
#ifndef HASHREL_KEY_FORM_H
#define HASHREL_KEY_FORM_H

#include <math.h>

#include "fmgr.h"
#include "utils/uuid.h"

#include "base/types.h"
#include "batch/vector.h"
#include "compat.h"

typedef struct OperandForms
{
	KeyForm left;
	KeyForm right;
} OperandForms;

typedef struct KeyBytes
{
	const char *data;
	uint32 length;
	void *detoasted; /* for key_bytes_release() */
} KeyBytes;

extern OperandForms equality_forms(Oid function, Oid collation);
extern void form_to_longs(KeyForm form, const Vector *vector,
						  const RowIndex *rows, int count, int64 *longs);
extern Datum integer_to_datum(KeyForm form, int64 value);

/* SQL has one zero and one NaN. */
static inline int64
float_to_long(float8 value)
{
	int64 bits;

	if (value == 0)
		return 0;
	if (isnan(value))
		return PG_INT64_MAX;
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/* Values of long forms are equal exactly when their results here are. */
static pg_attribute_always_inline int64
datum_to_long(KeyForm form, Datum value)
{
	if (form == FORM_CHAR)
		return (uint8) DatumGetChar(value);
	if (form == FORM_INT16)
		return DatumGetInt16(value);
	if (form == FORM_INT32)
		return DatumGetInt32(value);
	if (form == FORM_INT64)
		return DatumGetInt64(value);
	return float_to_long(form == FORM_FLOAT4 ? DatumGetFloat4(value)
											 : DatumGetFloat8(value));
}

/* Must this varlena be fetched or decompressed before it can be read? */
static inline bool
datum_is_toasted(Datum value)
{
	return VARATT_IS_EXTERNAL(DatumGetPointer(value)) ||
		   VARATT_IS_COMPRESSED(DatumGetPointer(value));
}

/* The bytes of a value.  Pass the result to key_bytes_release() afterwards. */
static pg_attribute_always_inline KeyBytes
key_bytes(KeyForm form, Datum value)
{
	KeyBytes bytes = {.data = DatumGetPointer(value)};

	if (form == FORM_UUID)
		bytes.length = UUID_LEN;
	else if (form == FORM_NAME)
		bytes.length = strlen(bytes.data);
	else
	{
		struct varlena *varlena = (struct varlena *) bytes.data;

		if (unlikely(datum_is_toasted(value)))
			bytes.detoasted = varlena = pg_detoast_datum_packed(varlena);
		bytes.data = VARDATA_ANY(varlena);
		bytes.length = VARSIZE_ANY_EXHDR(varlena);
		if (form == FORM_BPCHAR)
			while (bytes.length > 0 && bytes.data[bytes.length - 1] == ' ')
				bytes.length--;
	}
	return bytes;
}

static inline void
key_bytes_release(KeyBytes bytes)
{
	if (unlikely(bytes.detoasted != NULL))
		pfree(bytes.detoasted);
}

static inline bool
key_bytes_equal(KeyBytes a, KeyBytes b)
{
	return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

#endif
