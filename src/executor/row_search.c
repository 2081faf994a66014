/*
 * row_search.c
 *	  Finding the rows of a plan that may satisfy some equalities.
 *
 * The input is read once, and hashed as it goes by.  A search returns the
 *stored rows whose hash is the probe's, and only then reads on.  So rows come
 *in the input's order, and no row is read that a plain scan would not have
 *read.
 *
 * Only hashes are compared.  The caller must still test the equalities.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "executor/row_search.h"

/* One side of an equality. */
typedef struct Operand
{
	ExprState *value;
	FmgrInfo hash;
	Oid collation;
} Operand;

/* Equalities that must all hold, and the rows hashed by their row sides. */
typedef struct Alternative
{
	List *row_side; /* of Operand */
	List *probe_side;
	TupleTable *table;

	bool probe_is_null;
	uint32 probe;
	const HashedTuple *found; /* the next stored row for the probe */
} Alternative;

typedef enum SearchPhase
{
	SEARCH_BEGIN,
	SEARCH_STORED,
	SEARCH_INPUT,
	SEARCH_DONE
} SearchPhase;

struct RowSearch
{
	int count;
	Alternative *alternatives;
	ExprContext *context;
	Size memory_limit;
	RowSearchStats stats;

	PlanState *input; /* NULL while stopped */
	bool input_ended;
	int64 rows_read;
	TupleTableSlot *stored_slot;

	/*
	 * IN must be shown a row whenever some comparison is NULL.  For a NULL
	 * probe any row will do, and for any other probe one row with a NULL.
	 */
	bool for_in_list;
	TupleTableSlot *any_row;
	TupleTableSlot *null_row;

	SearchPhase phase;
	int64 returned; /* the number of the last stored row that was */
};

static List *
add_operand(List *operands, const OpExpr *equality, int n, PlanState *node)
{
	Operand *operand = palloc(sizeof(Operand));
	RegProcedure functions[2];

	if (!get_op_hash_functions(equality->opno, &functions[0], &functions[1]))
		elog(ERROR, "could not find hash function for hash operator %u",
			 equality->opno);
	fmgr_info(functions[n], &operand->hash);
	operand->value = ExecInitExpr(list_nth(equality->args, n), node);
	operand->collation = equality->inputcollid;
	return lappend(operands, operand);
}

/*
 * "alternatives" are as in a RescanDesc.  Call this before the node has
 * children, so that expressions are not compiled for one type of slot.
 */
RowSearch *
row_search_create(PlanState *node, List *alternatives, bool for_in_list,
				  Size memory_limit)
{
	RowSearch *search = palloc0(sizeof(RowSearch));

	Assert(outerPlanState(node) == NULL && innerPlanState(node) == NULL);
	search->count = list_length(alternatives);
	search->alternatives = palloc0(search->count * sizeof(Alternative));
	search->context = CreateExprContext(node->state);
	search->memory_limit = memory_limit;
	search->for_in_list = for_in_list;
	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];
		ListCell *cell;

		foreach(cell, list_nth_node(List, alternatives, a))
		{
			const OpExpr *equality = lfirst_node(OpExpr, cell);
			bool row_is_left = contain_var_clause(linitial(equality->args));

			alternative->row_side = add_operand(alternative->row_side, equality,
												!row_is_left, node);
			alternative->probe_side = add_operand(alternative->probe_side,
												  equality, row_is_left, node);
		}
	}
	return search;
}

/* "input" must be at its start, and is ours until row_search_stop(). */
void
row_search_start(RowSearch *search, PlanState *input)
{
	EState *estate = input->state;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	TupleDesc descriptor = ExecGetResultType(input);

	Assert(search->input == NULL);
	if (search->stored_slot == NULL)
	{
		search->stored_slot =
			ExecInitExtraTupleSlot(estate, descriptor, &TTSOpsMinimalTuple);
		search->any_row =
			ExecInitExtraTupleSlot(estate, descriptor, &TTSOpsMinimalTuple);
		search->null_row =
			ExecInitExtraTupleSlot(estate, descriptor, &TTSOpsMinimalTuple);
	}
	for (int a = 0; a < search->count; a++)
		search->alternatives[a].table =
			tuple_table_create(search->memory_limit / search->count);
	search->input = input;
	search->input_ended = false;
	search->rows_read = 0;
	MemoryContextSwitchTo(caller);
}

/* Forget the rows, and let go of memory and files. */
void
row_search_stop(RowSearch *search)
{
	if (search->input == NULL)
		return;
	search->stats = row_search_stats(search);
	ExecClearTuple(search->stored_slot);
	ExecClearTuple(search->any_row);
	ExecClearTuple(search->null_row);
	for (int a = 0; a < search->count; a++)
		tuple_table_free(search->alternatives[a].table);
	search->input = NULL;
}

/* Returns false if an operand is NULL, and so equals nothing. */
static bool
hash_operands(List *operands, ExprContext *context, uint32 *hash)
{
	MemoryContext caller;
	bool isnull = false;

	ResetExprContext(context);
	caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	*hash = 0;
	for (int k = 0; k < list_length(operands) && !isnull; k++)
	{
		Operand *operand = list_nth(operands, k);
		Datum value = ExecEvalExpr(operand->value, context, &isnull);

		if (!isnull)
			*hash = murmurhash32(
				*hash ^ DatumGetUInt32(FunctionCall1Coll(
							&operand->hash, operand->collation, value)));
	}
	MemoryContextSwitchTo(caller);
	return !isnull;
}

static void
hash_probes(RowSearch *search)
{
	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];

		alternative->probe_is_null = !hash_operands(
			alternative->probe_side, search->context, &alternative->probe);
	}
}

/* Store a new row.  Returns whether the current search should see it. */
static bool
add_row(RowSearch *search, TupleTableSlot *slot)
{
	bool wanted = false;

	if (search->for_in_list && search->rows_read == 0)
		ExecCopySlot(search->any_row, slot);
	search->context->ecxt_outertuple = search->context->ecxt_innertuple = slot;
	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];
		uint32 hash;

		if (hash_operands(alternative->row_side, search->context, &hash))
		{
			tuple_table_add(alternative->table, hash, search->rows_read, slot);
			wanted |= alternative->probe_is_null ? search->for_in_list
												 : hash == alternative->probe;
		}
		else if (search->for_in_list && TupIsNull(search->null_row))
		{
			ExecCopySlot(search->null_row, slot);
			wanted = true;
		}
	}
	search->rows_read++;
	search->stats.rows_hashed++;
	return wanted;
}

static TupleTableSlot *
next_from_input(RowSearch *search)
{
	while (!search->input_ended)
	{
		TupleTableSlot *slot = ExecProcNode(search->input);

		if (TupIsNull(slot))
		{
			search->input_ended = true;
			for (int a = 0; a < search->count; a++)
				tuple_table_compact(search->alternatives[a].table);
			break;
		}

		/* A probe may fail, and core computes it only to compare a row. */
		if (search->rows_read == 0)
			hash_probes(search);
		if (add_row(search, slot))
			return slot;
	}
	search->phase = SEARCH_DONE;
	return NULL;
}

/* Merge the alternatives' rows by number, so that none is returned twice. */
static TupleTableSlot *
next_stored(RowSearch *search)
{
	const HashedTuple *oldest = NULL;

	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];

		if (alternative->found != NULL &&
			alternative->found->number == search->returned)
			alternative->found = tuple_table_next(alternative->table);
		if (alternative->found != NULL &&
			(oldest == NULL || alternative->found->number < oldest->number))
			oldest = alternative->found;
	}
	if (oldest == NULL)
	{
		search->phase = SEARCH_INPUT;
		return next_from_input(search);
	}
	search->returned = oldest->number;
	return ExecStoreMinimalTuple(oldest->tuple, search->stored_slot, false);
}

static TupleTableSlot *
first_row(RowSearch *search)
{
	search->stats.searches++;
	if (search->rows_read == 0)
	{
		search->phase = SEARCH_INPUT;
		return next_from_input(search);
	}

	hash_probes(search);
	if (search->for_in_list && search->alternatives[0].probe_is_null)
	{
		search->phase = SEARCH_DONE;
		return search->any_row;
	}
	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];

		alternative->found =
			alternative->probe_is_null
				? NULL
				: tuple_table_first(alternative->table, alternative->probe);
	}
	search->returned = -1;
	search->phase = SEARCH_STORED;
	return TupIsNull(search->null_row) ? next_stored(search) : search->null_row;
}

/* The parameters that the probes use have new values. */
void
row_search_begin(RowSearch *search)
{
	search->phase = SEARCH_BEGIN;
}

/* The next row that may satisfy the equalities, or NULL. */
TupleTableSlot *
row_search_next(RowSearch *search)
{
	Assert(search->input != NULL);
	CHECK_FOR_INTERRUPTS();
	switch (search->phase)
	{
		case SEARCH_BEGIN:
			return first_row(search);
		case SEARCH_STORED:
			return next_stored(search);
		case SEARCH_INPUT:
			return next_from_input(search);
		case SEARCH_DONE:
			break;
	}
	return NULL;
}

RowSearchStats
row_search_stats(const RowSearch *search)
{
	RowSearchStats stats = search->stats;
	TupleTableUsage total = {0};

	for (int a = 0; search->input != NULL && a < search->count; a++)
	{
		TupleTableUsage usage =
			tuple_table_usage(search->alternatives[a].table);

		total.memory_bytes += usage.memory_bytes;
		total.disk_bytes += usage.disk_bytes;
	}
	stats.peak.memory_bytes = Max(stats.peak.memory_bytes, total.memory_bytes);
	stats.peak.disk_bytes = Max(stats.peak.disk_bytes, total.disk_bytes);
	return stats;
}

/* The expressions that rows are hashed by. */
List *
row_search_keys(const RowSearch *search)
{
	List *keys = NIL;
	ListCell *cell;

	for (int a = 0; a < search->count; a++)
		foreach(cell, search->alternatives[a].row_side)
			keys = lappend(keys, ((Operand *) lfirst(cell))->value->expr);
	return keys;
}
