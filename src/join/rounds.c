/*
 * rounds.c
 *	  Cutting a build side into parts that fit in memory.
 *
 * A join that spills reads its whole stream.  One that stands in for an index
 * nested loop must not: its stream may be vastly larger than even an oversized
 * build side.  It joins a memoryful of build rows at a time instead, each with
 * the whole stream.  Every such round chooses between lookups and a scan, so
 * none costs more than the loop would have.  Once the keys have been worth a
 * scan, the last round takes all the rest: their finished relation often fits,
 * and if not, spilling is cheaper than further scans.
 *
 * A loop returns its first row at once.  So while the join's reader may stop
 * after any row, the first rounds are short.
 *
 * This is right for the kinds of join that a nested loop can do, with its outer
 * side as our build side: what they emit for a build row depends on no other.
 */
#include "postgres.h"

#include "access/table.h"
#include "storage/bufmgr.h"

#include "filter/runtime_filter.h"
#include "join/rounds.h"

/* The loop takes longer for so many keys than a scan takes for a page. */
#define KEYS_WORTH_A_PAGE 3

/* So many rounds grow from one row, each by a factor of four. */
#define SHORT_ROUNDS 8

static int64
count_pages(Oid table)
{
	Relation relation = table_open(table, AccessShareLock);
	Oid toast = relation->rd_rel->reltoastrelid;
	int64 pages = RelationGetNumberOfBlocks(relation);

	table_close(relation, AccessShareLock);
	return pages + (OidIsValid(toast) ? count_pages(toast) : 0);
}

/* Call this once for each round that fills its memory. */
static bool
keys_are_worth_a_scan(Rounds *rounds)
{
	int64 pages = 0;
	ListCell *cell;

	foreach(cell, rounds->indexes)
		pages += count_pages(((LookupIndex *) lfirst(cell))->table);
	rounds->nkeys += joiner_estimate_keys(rounds->joiner);
	return rounds->nkeys >= pages * KEYS_WORTH_A_PAGE;
}

static int
rounds_next(Source *source, Demand demand)
{
	Rounds *rounds = (Rounds *) source;
	int count;

	if (rounds->nrows > 0 && !rounds->is_last &&
		joiner_is_nearly_full(rounds->joiner, rounds->nrows))
	{
		rounds->is_last = rounds->may_spill && keys_are_worth_a_scan(rounds);
		rounds->has_more = !rounds->is_last;
	}
	if (rounds->demand == DEMAND_NEXT_ROW && !rounds->is_last &&
		rounds->nrounds < SHORT_ROUNDS)
	{
		rounds->has_more |= rounds->nrows >= INT64CONST(1)
												 << (2 * rounds->nrounds);
		demand = DEMAND_NEXT_ROW;
	}
	if (rounds->has_more)
		return 0;
	count = source_next(rounds->input, demand);
	rounds->nrows += count;
	return count;
}

static void
rounds_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	source_pass_read(((Rounds *) source)->input, column, all_rows, rows, count,
					 result);
}

static void
rounds_reset(Source *source)
{
	Rounds *rounds = (Rounds *) source;

	rounds->nrows = rounds->nrounds = 0;
	rounds->has_more = rounds->is_last = false;
	rounds->nkeys = 0;
	source_reset(rounds->input);
}

static bool
rounds_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				   int ncolumns)
{
	return source_push_filter(((Rounds *) source)->input, filter, columns,
							  ncolumns);
}

static const SourceOps rounds_ops = {.next = rounds_next,
									 .read = rounds_read,
									 .reset = rounds_reset,
									 .push_filter = rounds_push_filter};

/*
 * Cut "input" into rounds for "joiner", which must read its build side from the
 * result's source, and must not share its relation.
 */
Rounds *
rounds_create(Source *input, const Joiner *joiner, List *indexes,
			  bool may_spill)
{
	Rounds *rounds = palloc0(sizeof(Rounds));

	rounds->source.ops = &rounds_ops;
	rounds->input = input;
	rounds->joiner = joiner;
	rounds->indexes = indexes;
	rounds->may_spill = may_spill;
	return rounds;
}

/* Start the next round, once the join of this one has ended. */
void
rounds_advance(Rounds *rounds)
{
	Assert(rounds->has_more);
	rounds->nrounds++;
	rounds->nrows = 0;
	rounds->has_more = false;
}
