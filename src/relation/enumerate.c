/*
 * enumerate.c
 *	  Going through all rows or all keys of a sealed relation.
 *
 * Each function returns a batch at a time, and zero at the end.  The caller's
 * *position starts at zero.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "relation/index.h"

/* The keyed rows with numbers below "end" that are not in "matched", if any. */
int
relation_next_unmatched(const RelationView *view, const uint64 *matched,
						uint64 *position, uint64 end, const char **fields)
{
	const HashedRelation *relation = &view->relation;
	SlotTable table = slot_table(relation, view->slots, view->spec->keys);
	bool has_holes = relation->kind != RELATION_DENSE && !relation->grouped;
	uint32 row_numbers[BATCH_ROWS];
	uint64 row = *position;
	int count = 0;

	Assert(row <= end && end <= relation->row_limit);
	for (; count < BATCH_ROWS; row++)
	{
		CHECK_FOR_INTERRUPTS();
		if (matched != NULL)
			row = bitset_find(matched, false, row, end);
		if (row >= end)
			break;
		if (!has_holes || !slot_is_free(table, row))
			row_numbers[count++] = row;
	}
	*position = row;
	relation_fetch(view, row_numbers, count, fields);
	return count;
}

static int
next_words(const RelationView *view, uint64 *position, uint64 *words)
{
	const HashedRelation *relation = &view->relation;
	uint64 next = *position;
	int count = 0;

	if (relation->kind == RELATION_DENSE)
	{
		for (; count < BATCH_ROWS; next++)
		{
			next = bitset_find(view->bitmap, true, next, relation->span + 1);
			if (next > relation->span)
				break;
			words[count++] = relation->base + next;
		}
	}
	else
	{
		for (; count < BATCH_ROWS && next < relation->nslots; next++)
		{
			uint64 stored =
				load_word(view->slots + next * relation->slot_width);

			if (stored != 0)
				words[count++] = stored ^ relation->vacant;
		}
	}
	*position = next;
	return count;
}

/*
 * Can we name the very value that a matching stream row has?  Not where equal
 * values can be told apart, like 0 and -0, or 'a' and 'a ' in a char column.
 */
bool
relation_can_list_key(const RelationView *view, int keyno)
{
	const KeyForm *form = view->spec->keys->keys[keyno].form;

	if (form_is_integer(form[STREAM]))
		return true;
	return form[STREAM] == form[BUILD] &&
		   (form[STREAM] == FORM_VARLENA || form[STREAM] == FORM_UUID);
}

static int
next_stored_keys(const RelationView *view, uint64 *position, Vector *keys)
{
	const RelationSpec *spec = view->spec;
	const char *fields[BATCH_ROWS];
	int64 longs[BATCH_ROWS];
	int count = relation_next_unmatched(view, NULL, position,
										view->relation.row_limit, fields);

	for (int k = 0; k < spec->keys->count; k++)
	{
		const KeyForm *form = spec->keys->keys[k].form;

		records_read(spec->layout, spec->key_columns[k], fields, all_rows,
					 count, view->relation.has_nulls, &keys[k]);
		if (!form_is_integer(form[BUILD]))
			continue;
		form_to_longs(form[BUILD], &keys[k], all_rows, count, longs);
		for (int i = 0; i < count; i++)
			keys[k].values[i] = integer_to_datum(form[STREAM], longs[i]);
	}
	return count;
}

/*
 * The keys, as values of the stream side's types, perhaps with repeats.  Only
 * the vectors of keys that relation_can_list_key() accepts are of use.
 */
int
relation_next_keys(const RelationView *view, uint64 *position, Vector *keys)
{
	const HashedRelation *relation = &view->relation;
	const KeySet *set = view->spec->keys;
	uint64 words[BATCH_ROWS];
	int count;

	CHECK_FOR_INTERRUPTS();
	if (relation->kind == RELATION_BYTES)
		return next_stored_keys(view, position, keys);

	count = next_words(view, position, words);
	for (int k = 0; k < set->count; k++)
	{
		if (!relation_can_list_key(view, k))
			continue;
		keys[k].has_nulls = relation->packed;
		for (int i = 0; i < count; i++)
		{
			int64 value = (int64) words[i];

			keys[k].isnull[i] =
				relation->packed &&
				!key_unpack(&relation->packing, k, words[i], &value);
			keys[k].values[i] =
				integer_to_datum(set->keys[k].form[STREAM], value);
		}
	}
	return count;
}

/* The value of an integer form that is nearest to "value". */
static Datum
nearest_of_form(KeyForm form, int64 value)
{
	if (form == FORM_INT16)
		value = Max(Min(value, PG_INT16_MAX), PG_INT16_MIN);
	else if (form == FORM_INT32)
		value = Max(Min(value, PG_INT32_MAX), PG_INT32_MIN);
	return integer_to_datum(form, value);
}

/*
 * Bounds for the values of one key that are not NULL, in the stream side's
 * type and in the order of signed integers.  Returns false if none are known.
 */
bool
relation_key_range(const RelationView *view, int keyno, Datum *min, Datum *max)
{
	const HashedRelation *relation = &view->relation;
	KeyForm form = view->spec->keys->keys[keyno].form[STREAM];
	uint64 first = relation->base;
	uint64 span = relation->span;

	if (relation->kind == RELATION_BYTES || !form_is_integer(form))
		return false;
	if (relation->packed)
	{
		first = relation->packing.keys[keyno].min;
		span = relation->packing.keys[keyno].span;
	}
	*min = nearest_of_form(form, (int64) first);
	*max = nearest_of_form(form, (int64) (first + span));
	return true;
}
