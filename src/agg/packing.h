/*
 * packing.h
 *	  The form of a group that can be written to a file or given to a process.
 *
 * A "packed" group has the data that it refers to right behind it, and each of
 * its references holds the room that this data takes.
 */
#ifndef HASHREL_PACKING_H
#define HASHREL_PACKING_H

#include "utils/datum.h"

#include "agg/layout.h"

#define packed_room(bytes) TYPEALIGN(sizeof(uint64), bytes)

static inline Size
referenced_bytes(Reference reference, const char *group)
{
	Datum value = GROUP_FIELD(const Datum, group, reference.offset);

	if (value == (Datum) 0)
		return 0;
	if (reference.length == -1)
		return VARSIZE_ANY(DatumGetPointer(value));
	return datumGetSize(value, false, reference.length);
}

/* How much a packed group takes beyond the layout's size. */
static inline Size
group_data_bytes(const GroupLayout *layout, const char *group)
{
	Size bytes = 0;

	for (int r = 0; r < layout->nreferences; r++)
		bytes += packed_room(referenced_bytes(layout->references[r], group));
	return bytes;
}

/* Most groups are too small for a call of memcpy() to pay. */
static inline void
copy_group(const GroupLayout *layout, const char *group, char *destination)
{
	const Size size = layout->size;
	const Size step = 2 * sizeof(uint64);

	memcpy(destination, group, sizeof(uint64));
	for (Size done = size % step; done < size; done += step)
		memcpy(destination + done, group + done, step);
}

/* Add a group's data to its copy. */
static inline void
group_pack_data(const GroupLayout *layout, char *copy)
{
	char *data = copy + layout->size;

	for (int r = 0; r < layout->nreferences; r++)
	{
		Datum *field = &GROUP_FIELD(Datum, copy, layout->references[r].offset);
		Size bytes = referenced_bytes(layout->references[r], copy);

		if (bytes == 0)
			continue;

		/* The padding may be written to a file, so it must be defined. */
		GROUP_FIELD(uint64, data, packed_room(bytes) - sizeof(uint64)) = 0;
		memcpy(data, DatumGetPointer(*field), bytes);
		*field = packed_room(bytes);
		data += packed_room(bytes);
	}
}

/* Restore a packed group where it lies, and return the address of the next. */
static inline char *
group_unpack(const GroupLayout *layout, char *packed)
{
	char *data = packed + layout->size;

	for (int r = 0; r < layout->nreferences; r++)
	{
		Datum *field =
			&GROUP_FIELD(Datum, packed, layout->references[r].offset);
		Size room = *field;

		if (room == 0)
			continue;
		*field = PointerGetDatum(data);
		data += room;
	}
	return data;
}

#endif
