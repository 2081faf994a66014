/*
 * grouped_stream.c
 *	  Joining a few keys to a subquery that is grouped by them.
 *
 * Core computes an aggregate, a window or a DISTINCT ON for all rows, and then
 * joins the result.  Our runtime filter can drop the unwanted groups at the
 * subquery's scan, or have the wanted ones looked up.  So we offer the join
 * once more, at the cost of only those groups, with a copy of the subquery's
 * path that the filter can get through: one without workers or a whole-index
 * scan.
 *
 * Our own aggregate passes the filter on.  Core's nodes need sorted rows, which
 * they now get from a BatchSort; see executor/sorted_groups.c.
 */
#include "postgres.h"

#include "catalog/pg_statistic.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "base/settings.h"
#include "base/types.h"
#include "compat.h"
#include "filter/whole_groups.h"
#include "pg/node_traits.h"
#include "planner/agg/offer.h"
#include "planner/common/input_cost.h"
#include "planner/common/query_level.h"
#include "planner/join/candidate.h"
#include "planner/join/lookup_indexes.h"
#include "planner/sort/sort_path.h"
#include "rules/early_joins.h"
#include "rules/effects.h"
#include "rules/equality.h"
#include "rules/hidden_rows.h"

/*
 * We may be giving up an index's order, or workers, so the keys must be
 * expected to select no more than this share of the groups.
 */
#define MAX_SHARE_OF_GROUPS 0.1

/* A guessed number of keys must be this much lower to justify a new sort. */
#define GUESS_MARGIN 5

typedef struct Rebuild
{
	PlannerInfo *subroot;
	List *keys;		  /* the subquery's TargetEntries */
	bool needs_order; /* a node of core's makes the groups, from sorted rows */
	Path *input;	  /* the rows that the filter thins */
	Cost added;		  /* to the cost of the part that was replaced */
} Rebuild;

/* The place of the input of a path that works on groups or rows, or NULL. */
static Path **
input_place(Path *path, Size *size)
{
#define INPUT_OF(type) (*size = sizeof(type), &((type *) path)->subpath)
	switch (nodeTag(path))
	{
		case T_AggPath:
			if (((AggPath *) path)->aggstrategy != AGG_SORTED ||
				((AggPath *) path)->aggsplit != AGGSPLIT_SIMPLE)
				return NULL;
			return INPUT_OF(AggPath);
		case T_IncrementalSortPath:
			*size = sizeof(IncrementalSortPath);
			return &((SortPath *) path)->subpath;
		case T_ProjectionPath:
			return INPUT_OF(ProjectionPath);
		case T_SortPath:
			return INPUT_OF(SortPath);
		case T_UpperUniquePath:
			return INPUT_OF(UpperUniquePath);
		case T_WindowAggPath:
			return INPUT_OF(WindowAggPath);
		default:
			return NULL;
	}
#undef INPUT_OF
}

/*
 * The SortGroupClauses by which an Agg, WindowAgg or Unique path groups its
 * input, or NIL.
 */
static List *
group_keys(const Rebuild *rebuild, const Path *path)
{
	const Query *query = rebuild->subroot->parse;

	if (IsA(path, AggPath))
		return ((const AggPath *) path)->groupClause;
	if (IsA(path, WindowAggPath))
		return ((const WindowAggPath *) path)->winclause->partitionClause;
	if (IsA(path, UpperUniquePath) || query->groupClause == NIL)
		return query->distinctClause;
	return query->groupingSets == NIL && query->distinctClause == NIL
			   ? query->groupClause
			   : NIL;
}

static bool
works_on_groups(const Path *path)
{
	return IsA(path, AggPath) || IsA(path, WindowAggPath) ||
		   IsA(path, UpperUniquePath);
}

/* Is this an Agg, WindowAgg or Unique, perhaps under sorts and projections? */
static bool
leads_to_groups(Path *path)
{
	Path **input;
	Size size;

	for (; (input = input_place(path, &size)) != NULL; path = *input)
		if (works_on_groups(path))
			return true;
	return false;
}

/* Is this our aggregate, perhaps under a projection? */
static bool
is_our_aggregate(const Path *path)
{
	return path_kind(IsA(path, ProjectionPath)
						 ? ((const ProjectionPath *) path)->subpath
						 : path) == NODE_AGGREGATE;
}

static bool
groups_by_keys(const Rebuild *rebuild, const Path *path)
{
	ListCell *cell;

	foreach(cell, rebuild->keys)
	{
		const TargetEntry *key = lfirst(cell);
		const SortGroupClause *clause = get_sortgroupref_clause_noerr(
			key->ressortgroupref, group_keys(rebuild, path));

		if (clause == NULL ||
			!equality_is_identity(clause->eqop,
								  exprCollation((Node *) key->expr)))
			return false;
	}
	return true;
}

/*
 * Can the path's columns be sorted by "pathkeys"?  An index's order may go on
 * with columns that the path does not return.
 */
static bool
can_sort(PlannerInfo *root, const Path *path, List *pathkeys)
{
	ListCell *cell;

	foreach(cell, pathkeys)
		if (find_computable_ec_member(
				root, lfirst_node(PathKey, cell)->pk_eclass,
				path->pathtarget->exprs, path->parent->relids, false) == NULL)
			return false;
	return pathkeys != NIL;
}

/*
 * A path with the rows and columns of "rows" that a runtime filter can get
 * into: if possible serial, and not a scan of a whole index.
 */
static Path *
filterable_rows(PlannerInfo *root, Path *rows)
{
	Path *serial =
		get_cheapest_parallel_safe_total_inner(rows->parent->pathlist);
	const IndexPath *index;

	if (serial != NULL &&
		equal(serial->pathtarget->exprs, rows->pathtarget->exprs))
		rows = serial;
	index = index_path_of(
		IsA(rows, ProjectionPath) ? ((ProjectionPath *) rows)->subpath : rows);
	if (index == NULL || index->path.parent != rows->parent ||
		index->indexclauses != NIL || index->indexinfo->indpred != NIL ||
		!enable_seqscan)
		return rows;
	serial = create_seqscan_path(root, rows->parent, NULL, 0);
	serial->pathtarget = rows->pathtarget;
	return serial;
}

static Path *
replace_aggregate(Rebuild *rebuild, Path *aggregate)
{
	Path *copy;

	if (!groups_by_keys(rebuild, aggregate))
		return NULL;
	rebuild->input = filterable_rows(
		rebuild->subroot, linitial(((CustomPath *) aggregate)->custom_paths));
	copy = agg_path_with_input(aggregate, rebuild->input);
	copy->pathtarget = aggregate->pathtarget;
	rebuild->added = copy->total_cost - aggregate->total_cost;
	return copy;
}

static Path *
replace_ordered_rows(Rebuild *rebuild, Path *ordered)
{
	PlannerInfo *root = rebuild->subroot;
	Path *rows = ordered;
	Path *sorted;

	while (IsA(rows, SortPath) || IsA(rows, IncrementalSortPath) ||
		   path_kind(rows) == NODE_SORT)
		rows = linitial(path_inputs(rows));
	rebuild->input = filterable_rows(root, rows);

	/*
	 * The filter gets into neither core's joins nor outer joins.  So we would
	 * read all of a join that core may read in part.
	 */
	if (rows == ordered && IS_JOIN_REL(rows->parent) &&
		(rebuild->input == rows || root->join_info_list != NIL))
		return NULL;
	/* Nor does it get into groups that core makes one by one, a level down. */
	if (IsA(rows, SubqueryScanPath) && path_streams(ordered) &&
		leads_to_groups(((SubqueryScanPath *) rows)->subpath))
		return NULL;
	if (!can_sort(root, rebuild->input, ordered->pathkeys))
		return NULL;
	sorted = sort_path_create((SortRequest){root, ordered->parent,
											rebuild->input, ordered->pathkeys});
	if (sorted == NULL)
		return NULL;
	sorted->pathtarget = ordered->pathtarget;
	rebuild->added = sorted->total_cost - ordered->total_cost;
	return sorted;
}

/*
 * Copy the subquery's path so that a filter on the keys can reach its scan.
 * Returns NULL if a step on the way would stop the filter.
 */
static Path *
rebuild_path(Rebuild *rebuild, Path *path)
{
	Size size;
	Path *copy;
	Path **input;

	check_stack_depth();
	if (!rebuild->needs_order && path_kind(path) == NODE_AGGREGATE)
		return replace_aggregate(rebuild, path);
	if (rebuild->needs_order && !leads_to_groups(path))
		return replace_ordered_rows(rebuild, path);
	if (input_place(path, &size) == NULL ||
		(works_on_groups(path) && !groups_by_keys(rebuild, path)))
		return NULL;
	copy = memcpy(palloc(size), path, size);
	input = input_place(copy, &size);
	if ((*input = rebuild_path(rebuild, *input)) == NULL)
		return NULL;
	copy->startup_cost = Max(copy->startup_cost, (*input)->startup_cost);
	copy->total_cost =
		Max(copy->total_cost + rebuild->added, copy->startup_cost);
	return copy;
}

/* The subquery's columns that are the join's keys, or NIL. */
static List *
key_columns(const Candidate *candidate)
{
	const Query *subquery = candidate->rel[STREAM]->subroot->parse;
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, candidate->clauses.keys)
	{
		const KeyDesc *key = lfirst(cell);
		const Var *var = (const Var *) strip_relabel(key->expr[STREAM]);

		if (!IsA(var, Var) || var->varattno < 1 ||
			equality_forms(key->function, key->collation).left == FORM_OPAQUE)
			return NIL;
		columns =
			lappend(columns, list_nth(subquery->targetList, var->varattno - 1));
	}
	return columns;
}

static bool
scans_groups(const Path *path)
{
	const SubqueryScanPath *scan = (const SubqueryScanPath *) path;

	return IsA(path, SubqueryScanPath) && path->param_info == NULL &&
		   (is_our_aggregate(scan->subpath) || leads_to_groups(scan->subpath));
}

/* The stream's cheapest serial path if that makes groups, and else NULL. */
static const SubqueryScanPath *
find_grouped_scan(const Candidate *candidate)
{
	const RelOptInfo *rel = candidate->rel[STREAM];
	const Path *serial;
	ListCell *cell;

	if (rel->subroot == NULL || rel->subroot->parse->setOperations != NULL ||
		kind_keeps_unmatched(candidate->kind, STREAM))
		return NULL;
	serial = get_cheapest_parallel_safe_total_inner(rel->pathlist);
	if (serial != NULL)
		return scans_groups(serial) ? (const SubqueryScanPath *) serial : NULL;

	/* No window is marked safe, whether or not it runs in workers. */
	foreach(cell, rel->pathlist)
		if (scans_groups(lfirst(cell)))
			return lfirst(cell);
	return NULL;
}

/* Is the stream a subquery that makes groups, by whatever keys? */
bool
stream_is_grouped(const Candidate *candidate)
{
	return find_grouped_scan(candidate) != NULL;
}

/*
 * The cost of reading the subquery's input for only "keys" keys, which have
 * "share" of its rows.  Looking up a key or a row takes about as long as
 * scanning a page.
 */
static Cost
cost_of_reading(const Candidate *candidate, const Rebuild *rebuild, double keys,
				double share)
{
	const RelOptInfo *table = rebuild->input->parent;
	Cost scan = cost_of_input(rebuild->subroot, rebuild->input);

	if (rebuild->input->pathtype != T_SeqScan ||
		find_lookup_indexes(candidate->root, candidate->clauses.keys, 1) == NIL)
		return scan;
	return scan * Min((keys + share * table->tuples) / Max(table->pages, 1), 1);
}

/* The share of the input's rows that so many of its commonest keys have. */
static double
share_of_heavy_keys(const Rebuild *rebuild, double nkeys)
{
	double least = 1;
	ListCell *cell;

	foreach(cell, rebuild->keys)
	{
		VariableStatData column;
		AttStatsSlot common;
		double share = 0;

		examine_variable(rebuild->subroot,
						 (Node *) lfirst_node(TargetEntry, cell)->expr, 0,
						 &column);
		if (HeapTupleIsValid(column.statsTuple) &&
			get_attstatsslot(&common, column.statsTuple, STATISTIC_KIND_MCV,
							 InvalidOid, ATTSTATSSLOT_NUMBERS))
		{
			for (int n = 0; n < common.nnumbers && n < nkeys; n++)
				share += common.numbers[n];
			free_attstatsslot(&common);
		}
		ReleaseVariableStats(column);
		least = Min(least, share);
	}
	return least;
}

/*
 * Offer a measured candidate once more, if its stream is grouped by the keys.
 */
void
offer_for_grouped_stream(const Candidate *candidate, Path *build)
{
	RelOptInfo *rel = candidate->rel[STREAM];
	const SubqueryScanPath *original = find_grouped_scan(candidate);
	SubqueryScanPath *scan;
	Rebuild rebuild = {rel->subroot};
	SubqueryScanPath thinned;
	Path path = {0};
	double limit = MAX_SHARE_OF_GROUPS;
	double share;

	if (original == NULL || (rebuild.keys = key_columns(candidate)) == NIL ||
		!outputs_suit_batches(rel->reltarget->exprs) ||
		rel_hides_rows(candidate->root, rel) ||
		expression_is_volatile(rel->subroot->parse,
							   candidate->root->glob->subplans))
		return;

	/*
	 * Core can keep all groups for the next run, but ours depend on the keys.
	 */
	if (is_correlated(candidate->root) && !hashrel_force)
		return;
	scan = makeNode(SubqueryScanPath);
	*scan = *original;
	rebuild.needs_order = !is_our_aggregate(scan->subpath);
	if ((scan->subpath = rebuild_path(&rebuild, scan->subpath)) == NULL)
		return;
	share = build->rows / estimate_num_groups(
							  rel->subroot, get_tlist_exprs(rebuild.keys, true),
							  rebuild.input->rows, NULL, NULL);
	if (hashrel_force && rebuild.needs_order)
		share = Min(share, MAX_SHARE_OF_GROUPS);
	else if (rebuild.needs_order && rebuild.added > 0 &&
			 most_rows(candidate->root, build) > build->rows * GUESS_MARGIN)
		limit /= GUESS_MARGIN;
	if (share > limit ||
		(rebuild.needs_order && rebuild.added > 0 && !hashrel_force &&
		 share_of_heavy_keys(&rebuild, build->rows) > MAX_SHARE_OF_GROUPS))
		return;

	/* The plan shows what the subquery would cost without the filter. */
	scan->path.startup_cost = scan->subpath->startup_cost;
	scan->path.total_cost =
		Max(scan->path.total_cost + rebuild.added, scan->path.startup_cost);
	thinned = *scan;
	thinned.path.rows = clamp_row_est(thinned.path.rows * share);
	thinned.path.startup_cost = thinned.path.total_cost =
		cost_of_reading(candidate, &rebuild, build->rows, share) +
		share * Max(thinned.path.total_cost -
						cost_of_input(rel->subroot, rebuild.input),
					0);
	join_cost_path(&path, candidate, &thinned.path, build);
	path_inherit_disabled(&path, &scan->path, build, false);
	add_path(
		candidate->joinrel,
		&candidate_path(candidate, &path, &scan->path, build, false)->path);
}
