/*
 * sort_cost.c
 *	  Whether a batch sort suits some rows, and what it costs.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/guc.h"

#include "base/settings.h"
#include "base/types.h"
#include "compat.h"
#include "planner/common/sort_cost.h"

/*
 * We store rows column by column, where core copies a whole tuple.  Beyond so
 * many columns that outweighs the quicker sort.
 */
#define MAX_BATCHED_COLUMNS 20
#define MAX_COPIED_COLUMNS 10

/* Our records may be larger than core's tuples, and the estimate too low. */
#define DISK_MARGIN 16
#define RECORD_OVERHEAD 16

/* For each row, in multiples of cpu_operator_cost. */
#define CUTOFF_OPS 1.5
#define SORT_OPS 5
#define BYTES_PER_OP 16

/* A page of runs is written and read, at the price that core puts on that. */
#define PAGE_COST (1.5 * seq_page_cost + 0.5 * random_page_cost)

/* Is it clear that we will not exceed a limit that core's sort would keep? */
bool
sort_suits_temp_file_limit(double rows, int width)
{
	return temp_file_limit < 0 ||
		   rows * (width + RECORD_OVERHEAD) * DISK_MARGIN <
			   temp_file_limit * 1024.0;
}

/* Why these rows should be sorted by core, or OUTCOME_NONE. */
Outcome
sort_obstacle(SortInput input)
{
	if (!hashrel_enable_sort)
		return OUTCOME_SORT_DISABLED;
	if (input.is_top)
		return OUTCOME_NONE;
	if (input.ncolumns >
			(input.is_batched ? MAX_BATCHED_COLUMNS : MAX_COPIED_COLUMNS) &&
		!hashrel_force)
		return OUTCOME_MANY_COLUMNS;
	if (input.width > MAX_SORTED_WIDTH && !input.stores_little &&
		!hashrel_force)
		return OUTCOME_MANY_COLUMNS;
	return sort_suits_temp_file_limit(input.rows, input.width)
			   ? OUTCOME_NONE
			   : OUTCOME_TEMP_FILE_LIMIT;
}

/* Do the words of such a key settle most of the order? */
bool
ordering_has_words(Oid type, Oid collation)
{
	const TypeInfo *info = type_info(type);

	return info->class == CLASS_STRING
			   ? collation_orders_bytes(collation)
			   : info->class != CLASS_OTHER || info->form != FORM_OPAQUE;
}

static bool
has_words(const PathKey *key)
{
	const EquivalenceMember *member = linitial(key->pk_eclass->ec_members);

	return ordering_has_words(member->em_datatype,
							  key->pk_eclass->ec_collation);
}

/*
 * What we take for the work of core's sort, without its input.  "kept" is how
 * many of the rows get past a limit.
 */
Cost
cost_of_sorting(const Path *theirs, double kept)
{
	const int width = theirs->pathtarget->width;
	double bytes = kept * (width + RECORD_OVERHEAD);
	double ops = SORT_OPS + (double) width / BYTES_PER_OP;

	if (!has_words(linitial(theirs->pathkeys)))
		ops += log2(Max(kept, 2));
	return ((theirs->rows - kept) * CUTOFF_OPS + kept * ops) *
			   cpu_operator_cost +
		   (bytes > work_mem * 1024.0 ? bytes / BLCKSZ * PAGE_COST : 0);
}
