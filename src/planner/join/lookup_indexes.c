/*
 * lookup_indexes.c
 *	  Finding the indexes in which a join's built keys could be looked up.
 *
 * We follow the stream's key columns down through partitions, UNION ALL and
 * subqueries to the tables that they come from, and pick a btree index of each.
 * That only makes lookups possible.  Whether the keys really reach a table's
 * scan is settled when the plan is initialized, and whether they are looked up
 * when they are known.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/sysattr.h"
#include "catalog/pg_statistic.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "base/types.h"
#include "planner/join/lookup_indexes.h"

typedef struct IndexSearch
{
	List *keys; /* of KeyDesc */
	int limit;
	List *found;
} IndexSearch;

/* Can a relation give back this key's values in the stream side's type? */
static bool
key_can_be_listed(const KeyDesc *key)
{
	OperandForms forms = equality_forms(key->function, key->collation);
	Oid left;
	Oid right;

	if (key->null_rule != NULL_MATCHES_NOTHING)
		return false;
	if (form_is_long(forms.left))
		return form_is_integer(forms.left);
	op_input_types(key->opno, &left, &right);
	return left == right;
}

/* The number of a key that an index column can be searched for, or -1. */
static int
key_for_column(const IndexOptInfo *index, int column, List *keys, List *vars)
{
	for (int k = 0; k < list_length(keys); k++)
	{
		const KeyDesc *key = list_nth(keys, k);
		Oid collation = index->indexcollations[column];
		Oid types[2];

		if (list_nth_node(Var, vars, k)->varattno != index->indexkeys[column] ||
			(OidIsValid(collation) && collation != key->collation))
			continue;
		op_input_types(key->opno, &types[0], &types[1]);
		if (types[!key->stream_is_left] == index->opcintype[column] &&
			get_op_opfamily_strategy(key->opno, index->opfamily[column]) ==
				BTEqualStrategyNumber &&
			key_can_be_listed(key))
			return k;
	}
	return -1;
}

static int
estimate_rows_per_key(PlannerInfo *root, const IndexOptInfo *index,
					  const List *used_keys, List *vars)
{
	double rows = index->rel->tuples;
	ListCell *cell;

	if (index->unique && list_length(used_keys) == index->nkeycolumns)
		return 1;
	foreach(cell, used_keys)
	{
		VariableStatData statistics;
		bool is_default;

		examine_variable(root, list_nth(vars, lfirst_int(cell)), 0,
						 &statistics);
		rows /= get_variable_numdistinct(&statistics, &is_default);
		if (HeapTupleIsValid(statistics.statsTuple))
			rows *= 1 - ((Form_pg_statistic) GETSTRUCT(statistics.statsTuple))
							->stanullfrac;
		ReleaseVariableStats(statistics);
	}
	return (int) Min(clamp_row_est(rows), PG_INT32_MAX);
}

/* Returns NULL if the index's first column is none of the keys. */
static LookupIndex *
describe_index(PlannerInfo *root, const IndexOptInfo *index, List *keys,
			   List *vars)
{
	LookupIndex *lookup;
	List *used = NIL;
	int key;

	while (list_length(used) < index->nkeycolumns &&
		   (key = key_for_column(index, list_length(used), keys, vars)) >= 0 &&
		   !list_member_int(used, key))
		used = lappend_int(used, key);
	if (used == NIL)
		return NULL;

	lookup = palloc0(sizeof(LookupIndex));
	lookup->table = planner_rt_fetch(index->rel->relid, root)->relid;
	lookup->index = index->indexoid;
	lookup->keys = used;
	lookup->rows_per_key = estimate_rows_per_key(root, index, used, vars);
	for (int c = 0; c < index->ncolumns; c++)
	{
		if (c < list_length(used))
			lookup->attributes =
				lappend_int(lookup->attributes, index->indexkeys[c]);
		if (enable_indexonlyscan && index->canreturn[c] &&
			index->indexkeys[c] > 0)
			lookup->returnable =
				lappend_int(lookup->returnable, index->indexkeys[c]);
	}
	return lookup;
}

static bool
covers_relation(const LookupIndex *lookup, const RelOptInfo *rel)
{
	Bitmapset *used = NULL;
	ListCell *cell;

	pull_varattnos((Node *) rel->reltarget->exprs, rel->relid, &used);
	foreach(cell, rel->baserestrictinfo)
		pull_varattnos((Node *) lfirst_node(RestrictInfo, cell)->clause,
					   rel->relid, &used);
	foreach(cell, lookup->returnable)
		used = bms_del_member(used, lfirst_int(cell) -
										FirstLowInvalidHeapAttributeNumber);
	return bms_is_empty(used);
}

static bool
is_better(const LookupIndex *a, const LookupIndex *b, const RelOptInfo *rel)
{
	if (b == NULL || a->rows_per_key != b->rows_per_key)
		return b == NULL || a->rows_per_key < b->rows_per_key;
	return covers_relation(a, rel) && !covers_relation(b, rel);
}

/*
 * Add the table's best index for the keys, if it has one.  The executor knows a
 * scan only by its table.  A UNION ALL may scan one table under several
 * conditions, so there a partial index might suit only some of the scans.
 */
static void
search_table(IndexSearch *search, PlannerInfo *root, RelOptInfo *rel,
			 List *vars, bool in_union)
{
	LookupIndex *best = NULL;
	ListCell *cell;

	foreach(cell, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);
		LookupIndex *lookup;

		if (index->relam != BTREE_AM_OID || index->hypothetical ||
			(index->indpred != NIL && (in_union || !index->predOK)))
			continue;
		lookup = describe_index(root, index, search->keys, vars);
		if (lookup != NULL && is_better(lookup, best, rel))
			best = lookup;
	}
	if (best != NULL)
		search->found = lappend(search->found, best);
}

/* What "vars" stand for in a list of a relation's columns. */
static List *
translate(List *vars, List *columns)
{
	List *translated = NIL;
	ListCell *cell;

	foreach(cell, vars)
	{
		Expr *column = list_nth(columns, lfirst_node(Var, cell)->varattno - 1);

		translated = lappend(translated, IsA(column, TargetEntry)
											 ? ((TargetEntry *) column)->expr
											 : column);
	}
	return translated;
}

/* A runtime filter goes only where all its keys are columns of one relation. */
static void
search_columns(IndexSearch *search, PlannerInfo *root, List *columns,
			   bool in_union)
{
	List *vars = NIL;
	RelOptInfo *rel;
	RangeTblEntry *entry;
	ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	foreach(cell, columns)
	{
		Var *var = (Var *) strip_relabel(lfirst(cell));

		if (!IsA(var, Var) || var->varattno < 1 || var->varlevelsup > 0 ||
			(vars != NIL && var->varno != linitial_node(Var, vars)->varno))
			return;
		vars = lappend(vars, var);
	}
	rel = root->simple_rel_array[linitial_node(Var, vars)->varno];
	if (rel == NULL || IS_DUMMY_REL(rel))
		return;

	entry = planner_rt_fetch(rel->relid, root);
	if (entry->inh)
	{
		foreach(cell, root->append_rel_list)
		{
			AppendRelInfo *child = lfirst(cell);

			if (child->parent_relid == rel->relid &&
				list_length(search->found) < search->limit)
				search_columns(search, root,
							   translate(vars, child->translated_vars),
							   in_union || entry->rtekind == RTE_SUBQUERY);
		}
	}
	else if (entry->rtekind == RTE_RELATION)
		search_table(search, root, rel, vars, in_union);
	else if (rel->subroot != NULL && rel->subroot->parse->setOperations == NULL)
		search_columns(search, rel->subroot,
					   translate(vars, rel->subroot->parse->targetList),
					   in_union);
}

/* Returns a LookupIndex for each table that has one, up to "limit" of them. */
List *
find_lookup_indexes(PlannerInfo *root, List *keys, int limit)
{
	IndexSearch search = {keys, limit};
	List *columns = NIL;
	ListCell *cell;

	if (!enable_indexscan)
		return NIL;
	foreach(cell, keys)
		columns = lappend(columns, ((KeyDesc *) lfirst(cell))->expr[STREAM]);
	search_columns(&search, root, columns, false);
	return search.found;
}
