/*
 * image.h
 *	  Hashing and comparing values as they are stored.
 *
 * Values with the same image are the same for every purpose.  Equal values may
 * differ in their images, so this serves only to save work.  Nothing is
 * detoasted.
 */
#ifndef HASHREL_IMAGE_H
#define HASHREL_IMAGE_H

#include "utils/datum.h"

#include "base/hash.h"
#include "base/types.h"
#include "keys/key_form.h"

/* Is it a pointer into this process, which says nothing of the value? */
static inline bool
image_is_transient(NullableDatum value, ColumnType type)
{
	return type.length == -1 && !value.isnull &&
		   VARATT_IS_EXTERNAL(DatumGetPointer(value.value)) &&
		   !VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value.value));
}

static inline KeyBytes
image_bytes(Datum value, ColumnType type)
{
	const char *data = DatumGetPointer(value);

	return (KeyBytes){data, type.length == -1
								? VARSIZE_ANY(data)
								: datumGetSize(value, false, type.length)};
}

static inline uint64
image_absorb(uint64 state, NullableDatum value, ColumnType type)
{
	KeyBytes bytes;

	if (value.isnull || type.by_value)
		return hash_absorb(state, value.isnull ? HASH_ODD_1 : value.value);
	bytes = image_bytes(value.value, type);
	return hash_absorb_bytes(state, bytes.data, bytes.length);
}

static inline bool
images_equal(NullableDatum a, NullableDatum b, ColumnType type)
{
	if (a.isnull || b.isnull)
		return a.isnull == b.isnull;
	if (type.by_value)
		return a.value == b.value;
	return key_bytes_equal(image_bytes(a.value, type),
						   image_bytes(b.value, type));
}

#endif
