/*
 * range_search.c
 *	  Finding the rows of a plan that satisfy some inequalities.
 *
 * The input is read once into an ordered relation, whose stream is the probes
 * of one call.  Where a LIMIT, a min() or a max() wants only the nearest rows,
 * the search starts with those, and stops when no further row could displace
 * them.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "executor/range_search.h"
#include "join/single_probe.h"
#include "plan/inequality_desc.h"
#include "plan/pipeline_member.h"
#include "scan/scan.h"
#include "sort/order.h"

/* A scan is quicker than a search that finds this share of the rows. */
#define MAX_FOUND_SHARE 0.25
#define FEW_ROWS 64

struct RangeSearch
{
	Source probes; /* the parameters, and then the keys' operands */
	List *params;
	List *key_probes; /* ExprStates */

	RangeDesc desc;
	ExprContext *context;
	ExprState *conditions;
	JoinSpec spec;
	JoinStats stats;
	int64 searches;
	SingleProbe *probe;
	const RelationView *view; /* NULL while stopped */
	TupleTableSlot *slot;
	const char *loaded; /* the fields that are in the slot */

	/* The rows that are left to return: a range, or else a list. */
	RowRange range;
	SortEntry *listed; /* with room for twice the capacity, to sort them */
	Size capacity;
	Size nlisted;
	Size next;
};

static int
probes_next(Source *source, Demand demand)
{
	return 0;
}

static void
probes_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	const RangeSearch *search = (RangeSearch *) source;
	const int nparams = list_length(search->params);
	NullableDatum probe;

	if (column < nparams)
	{
		const ParamExecData *data =
			&search->context->ecxt_param_exec_vals
				 [list_nth_node(Param, search->params, column)->paramid];

		probe = (NullableDatum){data->value, data->isnull};
	}
	else
		probe.value = ExecEvalExprSwitchContext(
			list_nth(search->key_probes, column - nparams), search->context,
			&probe.isnull);
	vector_fill(result, count, probe.value, probe.isnull);
}

static const SourceOps probes_ops = {.next = probes_next, .read = probes_read};

/* The row's operand of each equality must be a column of the input. */
static void
describe_keys(RangeSearch *search, PlanState *node, const List *equalities)
{
	const int nkeys = list_length(equalities);
	const int nparams = list_length(search->params);
	Key *keys = palloc0(nkeys * sizeof(Key));
	ColumnType *types = palloc0((nparams + nkeys) * sizeof(ColumnType));
	int *probe_columns = palloc(nkeys * sizeof(int));
	int *row_columns = palloc(nkeys * sizeof(int));

	for (int k = 0; k < nkeys; k++)
	{
		const OpExpr *equality = list_nth(equalities, k);
		bool row_is_left = contain_var_clause(linitial(equality->args));
		Expr *operands[] = {[STREAM] = list_nth(equality->args, row_is_left),
							[BUILD] = list_nth(equality->args, !row_is_left)};

		key_init(&keys[k], equality->opno, equality->inputcollid, operands,
				 !row_is_left);
		search->key_probes =
			lappend(search->key_probes, ExecInitExpr(operands[STREAM], node));
		probe_columns[k] = nparams + k;
		types[nparams + k] = column_type(operands[STREAM]);
		row_columns[k] =
			castNode(Var, strip_relabel(operands[BUILD]))->varattno - 1;
	}
	search->spec.keys = key_set_create(keys, nkeys, false);
	search->spec.input[STREAM] =
		(JoinInput){&search->probes, nparams + nkeys, types, probe_columns};
	search->spec.input[BUILD].key_columns = row_columns;
}

static void
describe_rows(JoinInput *rows, PlanState *input)
{
	List *targetlist = input->plan->targetlist;
	const int ncolumns = list_length(targetlist);
	ColumnType *types = palloc((ncolumns + 1) * sizeof(ColumnType));

	for (int c = 0; c < ncolumns; c++)
		types[c] = column_type(list_nth_node(TargetEntry, targetlist, c)->expr);
	types[ncolumns] = (ColumnType){sizeof(int32), true, TYPALIGN_INT};
	rows->ncolumns = ncolumns + 1;
	rows->types = types;
	rows->wanted = bms_add_range(NULL, 0, ncolumns);
	if (pipeline_member_kind(nodeTag(input->plan), false, targetlist) ==
			MEMBER_HEAP_SCAN &&
		heap_source_can_read((ScanState *) input))
		rows->source = heap_source_create((ScanState *) input, NULL,
										  palloc0(sizeof(PageCounts)));
	else
		rows->source = any_node_source_create(input, false);
}

/*
 * The input is the node's inner plan.  "conditions" must suit any kind of slot.
 */
RangeSearch *
range_search_create(PlanState *node, const RescanDesc *desc,
					ExprState *conditions, Size memory_limit)
{
	RangeSearch *search = palloc0(sizeof(RangeSearch));
	JoinSpec *spec = &search->spec;
	List *inequalities = NIL;
	ListCell *cell;

	search->probes.ops = &probes_ops;
	search->desc = desc->range;
	search->context = node->ps_ExprContext;
	search->conditions = conditions;
	search->slot = ExecInitExtraTupleSlot(
		node->state, ExecGetResultType(innerPlanState(node)), &TTSOpsVirtual);
	foreach(cell, desc->range.inequalities)
	{
		Inequality *own = memcpy(palloc(sizeof(Inequality)), lfirst(cell),
								 sizeof(Inequality));

		own->comparands[STREAM].expr = (Expr *) params_as_columns(
			(Node *) own->comparands[STREAM].expr, &search->params);
		inequalities = lappend(inequalities, own);
	}
	*spec = (JoinSpec){.kind = KIND_INNER,
					   .has_residual = true,
					   .memory_limit = memory_limit,
					   .stats = &search->stats};
	for (int side = 0; side < NUM_SIDES; side++)
		spec->comparands[side] = comparands_create(node, inequalities, side, 0);
	describe_keys(search, node,
				  desc->alternatives != NIL ? linitial(desc->alternatives)
											: NIL);
	describe_rows(&spec->input[BUILD], innerPlanState(node));
	search->probe = single_probe_create(spec);
	return search;
}

/*
 * Read the input, which must be at its start.  Returns false if we cannot
 * search it.
 */
bool
range_search_start(RangeSearch *search)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(search));

	search->view = single_probe_build(search->probe);
	MemoryContextSwitchTo(caller);
	if (search->desc.nearest > 0 &&
		comparands_have_doubts(search->spec.comparands[BUILD]))
		range_search_stop(search);
	return search->view != NULL;
}

/* Forget the rows. */
void
range_search_stop(RangeSearch *search)
{
	single_probe_discard(search->probe);
	search->view = NULL;
	search->loaded = NULL;
}

static NullableDatum
read_value(const RangeSearch *search, const char *fields, int column)
{
	const RelationView *view = search->view;
	Vector value;

	records_read(view->spec->layout, column, &fields, all_rows, 1,
				 view->relation.has_nulls, &value);
	return (NullableDatum){value.values[0], value.isnull[0]};
}

static TupleTableSlot *
load_row(RangeSearch *search, const char *fields)
{
	TupleTableSlot *slot = search->context->ecxt_innertuple = search->slot;

	if (fields == search->loaded)
		return slot;
	search->loaded = fields;
	ExecClearTuple(slot);
	for (int c = 0; c < slot->tts_tupleDescriptor->natts; c++)
	{
		NullableDatum value = read_value(search, fields, c);

		slot->tts_values[c] = value.value;
		slot->tts_isnull[c] = value.isnull;
	}
	return ExecStoreVirtualTuple(slot);
}

static const char *
fetch_row(const RangeSearch *search, uint32 row)
{
	const char *fields;

	CHECK_FOR_INTERRUPTS();
	relation_fetch(search->view, &row, 1, &fields);
	return fields;
}

static bool
row_passes(RangeSearch *search, const char *fields)
{
	load_row(search, fields);
	return ExecQualAndReset(search->conditions, search->context);
}

static void
list_row(RangeSearch *search, const char *fields)
{
	if (search->nlisted == search->capacity)
	{
		Size bytes = 2 *
					 (search->capacity = Max(2 * search->capacity, FEW_ROWS)) *
					 sizeof(SortEntry);

		search->listed =
			search->listed != NULL
				? repalloc_huge(search->listed, bytes)
				: MemoryContextAlloc(GetMemoryChunkContext(search), bytes);
	}
	search->listed[search->nlisted++].fields = fields;
}

static void
sort_as_read(RangeSearch *search)
{
	for (Size i = 0; i < search->nlisted; i++)
		search->listed[i].word =
			DatumGetInt32(read_value(search, search->listed[i].fields,
									 search->spec.input[BUILD].ncolumns - 1)
							  .value);
	entries_sort_by_word(search->listed, search->listed + search->capacity,
						 search->nlisted);
}

/*
 * List the nearest rows that pass.  Returns false if only an index could order
 * them.
 */
static bool
list_nearest(RangeSearch *search, RowRange range)
{
	const uint64 *words = search->view->first_words;

	for (uint32 row = range.end; row-- > range.first;)
	{
		const char *fields = fetch_row(search, row);
		bool next_ties = row > range.first && words[row - 1] == words[row];

		if (next_ties && search->desc.order == FOUND_NEAREST_FIRST)
			return false;
		if (row_passes(search, fields))
			list_row(search, fields);
		if (search->nlisted >= (Size) search->desc.nearest && !next_ties)
			break;
	}
	return true;
}

/*
 * Begin a search, once the parameters have new values.  Returns false if core's
 * plan should answer this call.
 */
bool
range_search_begin(RangeSearch *search)
{
	RowRange range;

	ResetExprContext(search->context);
	if (!single_probe_search(search->probe, &range))
		return false;
	search->nlisted = search->next = 0;
	search->range = (RowRange){0};
	if (search->desc.nearest > 0)
	{
		if (!list_nearest(search, range))
			return false;
	}
	else if (single_probe_estimate(search->probe, range) >
			 FEW_ROWS + MAX_FOUND_SHARE * (double) search->view->relation.nrows)
		return false;
	else if (search->desc.order == FOUND_ANY_ORDER)
		search->range = range;
	else
		for (; (range.first = single_probe_skip(search->probe, range)) <
			   range.end;
			 range.first++)
			list_row(search, fetch_row(search, range.first));

	if (search->desc.order == FOUND_AS_READ && search->nlisted > 1)
		sort_as_read(search);
	search->searches++;
	return true;
}

/*
 * The next row that passes the conditions, as the context's inner tuple; or
 * NULL.
 */
TupleTableSlot *
range_search_next(RangeSearch *search)
{
	RowRange *range = &search->range;

	while (search->next < search->nlisted)
	{
		const char *fields = search->listed[search->next++].fields;

		CHECK_FOR_INTERRUPTS();
		ResetExprContext(search->context);
		if (search->desc.nearest > 0 || row_passes(search, fields))
			return load_row(search, fields);
	}
	while (range->first < range->end &&
		   (range->first = single_probe_skip(search->probe, *range)) <
			   range->end)
		if (row_passes(search, fetch_row(search, range->first++)))
			return search->slot;
	return NULL;
}

/* Add the totals since the search was created. */
void
range_search_add_stats(const RangeSearch *search, RowSearchStats *stats)
{
	stats->searches += search->searches;
	stats->rows_hashed += search->stats.build_rows;
	stats->peak_bytes = Max(stats->peak_bytes, search->stats.peak_bytes);
}
