/*
 * early_matches.c
 *	  Keeping semi and anti loops that read only a part of their inner side.
 *
 * For a few outer rows and no index, core loops over the inner side until each
 * has its match.  It charges a whole scan for that, but often reads a few rows.
 * Our batches make that scan look cheaper in any other plan, which then reads
 * all of it.
 */
#include "postgres.h"

#include <math.h>

#include "optimizer/cost.h"

#include "pg/node_traits.h"
#include "planner/common/input_cost.h"
#include "planner/common/query_level.h"
#include "planner/join/candidate.h"
#include "rules/early_joins.h"

/* Of reading the inner side in batches: less than workers would make of it. */
#define EARLY_MATCH_SHARE 0.2

static bool
is_semi_or_anti_loop(const Path *path)
{
	return IsA(path, NestPath) &&
		   (((const JoinPath *) path)->jointype == JOIN_SEMI ||
			((const JoinPath *) path)->jointype == JOIN_ANTI);
}

/*
 * Is this a semi or anti join that reads its inner side from the start for each
 * outer row, and only up to a match?  Or is it ours in the place of one?
 */
bool
stops_at_matches(const Path *path)
{
	const JoinPath *loop = (const JoinPath *) path;

	if (path_kind(path) == NODE_JOIN)
		return (((const CustomPath *) path)->flags & FLAG_STOPS_AT_MATCHES) !=
			   0;
	if (!is_semi_or_anti_loop(path))
		return false;

	/* A UNION ALL takes parameters even if some of its arms have no index. */
	return loop->innerjoinpath->param_info == NULL ||
		   loop->innerjoinpath->parent->rtekind == RTE_SUBQUERY;
}

/*
 * Is this a semi or anti loop that looks its keys up in a join which can fail?
 * Another table of that join may be scanned, and only up to a match.  "inner"
 * is the candidate's side for the join.
 */
static bool
searches_fallible_join(const Path *path, const Candidate *candidate, Side inner)
{
	return is_semi_or_anti_loop(path) &&
		   ((const JoinPath *) path)->innerjoinpath->param_info != NULL &&
		   IS_JOIN_REL(candidate->rel[inner]) &&
		   side_may_fail(candidate, inner);
}

/*
 * Core's loop for a semi or anti join reads its inner side only up to a match,
 * which may be the first row.  Would core loop, and could reading all of that
 * side take far longer, or fail?  The join that replace_loop() offers stops as
 * early as the loop.
 */
bool
loop_may_end_early(const Candidate *candidate)
{
	JoinKind kind = candidate->kind;
	Side side = kind_settles_stream_rows(kind) ? BUILD : STREAM;
	const RelOptInfo *inner = candidate->rel[side];
	const Path *best = cheapest_path_so_far(candidate->joinrel);

	if (side == STREAM && !kind_settles_build_rows(kind))
		return false;
	if (candidate->clauses.keys != NIL &&
		(best == NULL || !stops_at_matches(best)))
		return best != NULL && searches_fallible_join(best, candidate, side);
	return inner->cheapest_total_path->total_cost >
			   candidate->rel[!side]->cheapest_total_path->total_cost ||
		   side_may_fail(candidate, side);
}

/*
 * Is the join on the inner side of a semi or anti join, where reading more than
 * its first rows could be far more than is wanted, or could fail?
 */
bool
may_be_searched_in_part(const PlannerInfo *root, const RelOptInfo *joinrel)
{
	return is_searched_for_few_rows(root, joinrel) ||
		   (is_searched_at_any_level(root, joinrel) &&
			rows_may_fail(root, joinrel->relids));
}

/*
 * If core would loop over "inner" for a few rows, offer that at a price which
 * no other order of the joins can undercut by using our nodes.  Core's own loop
 * is offered only for a single row: for more it might scan many times.
 */
void
offer_loop_for_few_rows(const Candidate *candidate, RelOptInfo *outer,
						RelOptInfo *inner, JoinType jointype,
						JoinPathExtraData *extra)
{
	PlannerInfo *root = candidate->root;
	Path *rows = outer->cheapest_total_path;
	Path *searched = inner->cheapest_total_path;
	JoinCostWorkspace workspace;
	NestPath *loop;
	Path *path;

	if ((jointype != JOIN_SEMI && jointype != JOIN_ANTI) || !enable_nestloop ||
		outer->rows > FEW_OUTER_ROWS || rows->param_info != NULL ||
		searched->param_info != NULL ||
		!bms_is_empty(candidate->joinrel->lateral_relids) ||
		preferred_lookup(outer, inner, INFINITY) != NULL ||
		inputs_may_be_volatile(root))
		return;

	initial_cost_nestloop(root, &workspace, jointype, rows, searched, extra);
	loop = create_nestloop_path(root, candidate->joinrel, jointype, &workspace,
								extra, rows, searched, extra->restrictlist, NIL,
								NULL);
	path = &loop->jpath.path;
	path->total_cost = Max(rows->total_cost + EARLY_MATCH_SHARE *
												  cost_of_input(root, searched),
						   path->startup_cost);
	if (!surely_has_one_row(root, rows))
		path = replace_loop(*candidate, &loop->jpath);
	if (path != NULL)
		add_path(candidate->joinrel, path);
}
