/*
 * fast_start.c
 *	  Joins in a query that may want only its first rows.
 *
 * Under a LIMIT, an EXISTS or a cursor, core weighs a plan that starts at once
 * against one that must first build a table, by a guess at how many rows will
 * be fetched.  If that guess is too high, the building plan is slower by any
 * factor.  A cheaper build would tip more such queries the wrong way, so here
 * our join changes nothing about the choice: it only takes the place of a hash
 * join that core has kept, at that join's cost.
 */
#include "postgres.h"

#include "optimizer/pathnode.h"

#include "planner/join/candidate.h"

/* Just enough for add_path() to prefer our path. */
#define AHEAD_OF_RIVAL (1 - 1e-6)

static Path *
replace_hash_join(const Candidate *candidate, const JoinPath *join)
{
	Path path = join->path;

	path.parallel_aware = path.parallel_workers > 0;
	path.startup_cost *= AHEAD_OF_RIVAL;
	path.total_cost *= AHEAD_OF_RIVAL;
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
		if (is_rival(candidate, lfirst(cell)))
			ours = lappend(ours, replace_hash_join(candidate, lfirst(cell)));
	return ours;
}

/* Offer a measured candidate for each of core's hash joins that is its twin. */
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
