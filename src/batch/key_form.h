/*
 * key_form.h
 *	  How the values of an equality reduce to a word or to bytes.
 */
#ifndef HASHREL_KEY_FORM_H
#define HASHREL_KEY_FORM_H

#include "compat.h"
#include "fmgr.h"
#include "utils/uuid.h"

#include "batch/vector.h"

typedef enum KeyForm
{
	/* Long forms: values are equal exactly when their int64s are. */
	FORM_CHAR,
	FORM_INT16,
	FORM_INT32,
	FORM_INT64,
	FORM_FLOAT4,
	FORM_FLOAT8,

	/* Byte forms: values are equal exactly when their bytes are. */
	FORM_VARLENA,
	FORM_BPCHAR,
	FORM_NAME,
	FORM_UUID,

	/* Only the operator's own functions can tell. */
	FORM_OPAQUE
} KeyForm;

#define form_is_integer(form) ((form) <= FORM_INT64)
#define form_is_long(form) ((form) <= FORM_FLOAT8)
#define form_is_bytes(form) (!form_is_long(form) && (form) != FORM_OPAQUE)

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

		if (unlikely(VARATT_IS_EXTERNAL(varlena) ||
					 VARATT_IS_COMPRESSED(varlena)))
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
