/*
 * fast_start.c
 *	  Joins in a query that may want only its first rows.
 *
 * Under a LIMIT, an EXISTS or a cursor, core weighs a plan that starts at once
 * against one that must first build a table, by a guess at how many rows will
 * be fetched.  If that guess is too high, the building plan is slower by any
 * factor.  A cheaper build would tip more such queries the wrong way, so here
 * our join changes nothing about the choice: it only takes the place of a hash
 * join that core has kept, at that join's cost.  The same goes for a nested
 * loop whose rows are not in order, where only ordered rows can end the query
 * early.
 *
 * So too in a function, which may take just one row, and in a correlated
 * subquery, where one run's cost says little about which side to build.
 */
#include "postgres.h"

#include "optimizer/pathnode.h"

#include "base/settings.h"
#include "pg/node_traits.h"
#include "plan/pipeline_member.h"
#include "planner/common/query_level.h"
#include "planner/join/candidate.h"
#include "rules/infallible.h"

#define ROWS_WORTH_SETUP 500

/* Just enough for add_path() to prefer our path. */
#define TIE_BREAK (1 - 1e-6)

/* Would this path give one row at a time, if the next may not be wanted? */
static bool
gives_single_rows(const Path *path)
{
	ListCell *cell;

	switch (pipeline_member_kind(path->pathtype,
								 path_kind(path) != NODE_NOT_OURS,
								 path->pathtarget->exprs))
	{
		case MEMBER_APPEND:
			foreach(cell, ((const AppendPath *) path)->subpaths)
				if (gives_single_rows(lfirst(cell)))
					return true;
			return false;
		case MEMBER_HEAP_SCAN:
			foreach(cell, path->parent->baserestrictinfo)
				if (condition_can_fail_midway(
						(Node *) lfirst_node(RestrictInfo, cell)->clause))
					return true;
			return false;
		case MEMBER_OURS:
			return false;
		case MEMBER_NONE:
			break;
	}
	return true;
}

/* With batches of one row, our join is slower than core's hash join. */
bool
would_join_single_rows(const Candidate *candidate, const Path *stream)
{
	return !hashrel_force && candidate->clauses.core_can_hash &&
		   candidate->subplan == NULL && gives_single_rows(stream) &&
		   (join_level(candidate->root).stops_early ||
			inputs_may_be_volatile(candidate->root));
}

/* The rows that a path is expected to look at, if it is run to its end. */
static double
rows_read(const Path *path)
{
	return path->pathtype == T_SeqScan ? path->parent->tuples : path->rows;
}

/*
 * Is there enough work in each run for setting up our join to be lost in it?
 * Starting workers is.
 */
static bool
is_worth_setup(const Candidate *candidate, const JoinPath *join)
{
	JoinLevel level = join_level(candidate->root);
	double rows = rows_read(join->innerjoinpath);

	if (!level.stops_early)
		rows = join->outerjoinpath->rows + (level.is_correlated ? 0 : rows);
	return hashrel_force || rows >= ROWS_WORTH_SETUP ||
		   join->path.parallel_workers > 0;
}

/* Turn the costs of core's path into those of ours that takes its place. */
void
undercut_rival(Path *path)
{
	path->startup_cost *= TIE_BREAK;
	path->total_cost *= TIE_BREAK;
}

static Path *
replace_hash_join(const Candidate *candidate, const JoinPath *join)
{
	Path path = join->path;

	path.parallel_aware = path.parallel_workers > 0;
	undercut_rival(&path);
	return &candidate_path(candidate, &path, join->outerjoinpath,
						   join->innerjoinpath, join->path.parallel_aware)
				->path;
}

/* Is this core's hash join for the candidate, with nothing made unique? */
static bool
is_rival(const Candidate *candidate, const JoinPath *join)
{
	return IsA(join, HashPath) && join->path.param_info == NULL &&
		   join->outerjoinpath->parent == candidate->rel[STREAM] &&
		   join->innerjoinpath->parent == candidate->rel[BUILD] &&
		   !IsA(join->outerjoinpath, UniquePath) &&
		   !IsA(join->innerjoinpath, UniquePath);
}

static List *
replacements(const Candidate *candidate, List *paths)
{
	List *ours = NIL;
	ListCell *cell;

	foreach(cell, paths)
		if (is_rival(candidate, lfirst(cell)) &&
			is_worth_setup(candidate, lfirst(cell)) &&
			!would_join_single_rows(candidate,
									((JoinPath *) lfirst(cell))->outerjoinpath))
			ours = lappend(ours, replace_hash_join(candidate, lfirst(cell)));
	return ours;
}

/* Offer a measured candidate for each rival among core's hash joins. */
void
offer_for_hash_joins(const Candidate *candidate)
{
	RelOptInfo *joinrel = candidate->joinrel;
	List *serial = replacements(candidate, joinrel->pathlist);
	List *partial = replacements(candidate, joinrel->partial_pathlist);
	ListCell *cell;

	foreach(cell, serial)
		add_path(joinrel, lfirst(cell));
	foreach(cell, partial)
		add_partial_path(joinrel, lfirst(cell));
}
