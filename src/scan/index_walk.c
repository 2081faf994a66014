/*
 * index_walk.c
 *	  Finding the entries of a btree index for a stretch of a key list.
 *
 * Where the keys lie close together, the walk hands the whole stretch to the
 * index as an array, as in "column = ANY (...)".  From PostgreSQL 17 on, the
 * index then descends only for keys that are not on the page where it stands.
 * Other keys are searched for one by one, as are keys of several columns, and
 * those whose search may be cut short.
 */
#include "postgres.h"

#include "access/relscan.h"
#include "access/visibilitymap.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "scan/index_walk.h"

/* About how many entries can be stepped over in the time of one descent. */
#define MAX_ENTRIES_SKIPPED 40

/* An operator class may store another type, as that of "name" does. */
static bool
stores_table_types(Relation index, Relation table)
{
	for (int c = 0; c < index->rd_index->indnatts; c++)
	{
		int a = index->rd_index->indkey.values[c] - 1;

		if (a >= 0 && TupleDescAttr(RelationGetDescr(index), c)->atttypid !=
						  TupleDescAttr(RelationGetDescr(table), a)->atttypid)
			return false;
	}
	return true;
}

/*
 * Do several keys fall on each index page that is visited?  If not, to step
 * through such a page for the next key is slower than to descend again.
 */
static bool
keys_share_pages(const LookupOffer *offer, Relation index)
{
	const HashedRelation *relation = &offer->filter->view->relation;
	double entries_spanned = index->rd_rel->reltuples;

	if (relation->kind != RELATION_BYTES && !relation->packed)
		entries_spanned = Min(entries_spanned, (double) relation->span *
												   offer->index->rows_per_key);
	return entries_spanned <=
		   (double) relation->nkeys *
			   (offer->index->rows_per_key + MAX_ENTRIES_SKIPPED);
}

/*
 * Core has not locked the index, unless it has just planned the statement.  So
 * it may be gone by now, or be in the hands of a REINDEX for which core's plan
 * would not wait.  Returns NULL in those cases.
 */
static Relation
open_if_usable(Oid index)
{
	HeapTuple tuple;
	bool is_valid;

	if (!ConditionalLockRelationOid(index, AccessShareLock))
		return NULL;
	tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
	if (!HeapTupleIsValid(tuple))
		return NULL;
	is_valid = ((Form_pg_index) GETSTRUCT(tuple))->indisvalid;
	ReleaseSysCache(tuple);
	return is_valid ? index_open(index, NoLock) : NULL;
}

/*
 * The filter must have a view.  The walk lives in the current context.  Returns
 * NULL if the index cannot be used now.
 */
IndexWalk *
index_walk_begin(ScanState *node, const LookupOffer *offer)
{
	const LookupIndex *lookup = offer->index;
	EState *estate = node->ps.state;
	Relation index = open_if_usable(lookup->index);
	int width = list_length(lookup->keys);
	IndexWalk *walk;
	bool one_entry_each;

	if (index == NULL)
		return NULL;
	walk = palloc0(sizeof(IndexWalk));
	one_entry_each = index->rd_index->indisunique &&
					 width == IndexRelationGetNumberOfKeyAttributes(index);

	walk->list = key_list_for(offer->filter, lookup, index);
	walk->key_by_key = width > 1 ||
					   (one_match_is_enough(offer) && !one_entry_each) ||
					   !keys_share_pages(offer, index);
	walk->scan_keys = palloc(width * sizeof(ScanKeyData));
	for (int c = 0; c < width; c++)
	{
		Oid type = index->rd_opcintype[c];
		Oid equality = get_opfamily_member(index->rd_opfamily[c], type, type,
										   BTEqualStrategyNumber);

		ScanKeyEntryInitialize(
			&walk->scan_keys[c], walk->key_by_key ? 0 : SK_SEARCHARRAY, c + 1,
			BTEqualStrategyNumber, type, index->rd_indcollation[c],
			get_opcode(equality), 0);
	}
	walk->scan = begin_index_scan(node->ss_currentRelation, index,
								  estate->es_snapshot, width);
	walk->scan->xs_want_itup = walk->index_only =
		offer->index_only &&
		stores_table_types(index, node->ss_currentRelation);
	return walk;
}

/* Make "nkeys" entries of the list, from "first_key" on, the stretch. */
void
index_walk_aim(IndexWalk *walk, int64 first_key, int64 nkeys)
{
	walk->next_key = Min(first_key, walk->list->count);
	walk->end_key = Min(first_key + nkeys, walk->list->count);
	walk->searching = false;
}

static void
search_for_one_key(IndexWalk *walk)
{
	const KeyList *list = walk->list;

	for (int c = 0; c < list->width; c++)
		walk->scan_keys[c].sk_argument =
			list->values[walk->next_key * list->width + c];
	index_rescan(walk->scan, walk->scan_keys, list->width, NULL, 0);
	walk->next_key++;
}

static void
search_for_stretch(IndexWalk *walk)
{
	IndexScanDesc scan = walk->scan;
	Form_pg_attribute column =
		TupleDescAttr(RelationGetDescr(scan->heapRelation),
					  scan->indexRelation->rd_index->indkey.values[0] - 1);
	void *previous = walk->array;
	int count = (int) (walk->end_key - walk->next_key);
	Datum *values = palloc(count * sizeof(Datum));

	/*
	 * construct_array() replaces packed values with copies in our memory, which
	 * the list outlives.
	 */
	memcpy(values, walk->list->values + walk->next_key, count * sizeof(Datum));
	walk->array =
		construct_array(values, count, column->atttypid, column->attlen,
						column->attbyval, column->attalign);
	pfree(values);
	walk->scan_keys[0].sk_argument = PointerGetDatum(walk->array);
	index_rescan(scan, walk->scan_keys, 1, NULL, 0);
	walk->next_key = walk->end_key;
	if (previous != NULL)
		pfree(previous);
}

/* Move to the next entry.  Returns false at the end of the stretch. */
bool
index_walk_next(IndexWalk *walk)
{
	for (;;)
	{
		CHECK_FOR_INTERRUPTS();
		if (walk->searching &&
			index_getnext_tid(walk->scan, ForwardScanDirection) != NULL)
		{
			Assert(!walk->scan->xs_recheck);
			walk->entries_found++;
			return true;
		}
		walk->searching = walk->next_key < walk->end_key;
		if (!walk->searching)
			return false;
		walk->entries_found = 0;
		if (walk->key_by_key)
			search_for_one_key(walk);
		else
			search_for_stretch(walk);
	}
}

/*
 * Must the current entry's row be fetched from the table?  IndexOnlyNext()
 * explains why the visibility map can be read without a lock.
 */
bool
index_walk_needs_heap(IndexWalk *walk)
{
	return !walk->index_only ||
		   !VM_ALL_VISIBLE(walk->scan->heapRelation,
						   ItemPointerGetBlockNumber(&walk->scan->xs_heaptid),
						   &walk->visibility_buffer);
}

/* Releases the walk's pins.  Its memory goes with the caller's context. */
void
index_walk_end(IndexWalk *walk)
{
	Relation index = walk->scan->indexRelation;

	if (BufferIsValid(walk->visibility_buffer))
		ReleaseBuffer(walk->visibility_buffer);
	index_endscan(walk->scan);
	index_close(index, NoLock);
}
