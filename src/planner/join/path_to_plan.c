/*
 * path_to_plan.c
 *	  Making a path of a candidate, and a plan of the path that won.
 *
 * The hard part is the scan tuple; see scan_tuple.c.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/guc.h"

#include "base/settings.h"
#include "compat.h"
#include "keys/inequality.h"
#include "pg/node_traits.h"
#include "pg/planner_state.h"
#include "planner/common/query_level.h"
#include "planner/common/scan_tuple.h"
#include "planner/join/candidate.h"
#include "planner/join/lookup_indexes.h"
#include "rules/effects.h"
#include "rules/hidden_rows.h"
#include "rules/isolation.h"

/* The contents of the path's custom_private. */
enum
{
	PATH_NUMBERS, /* kind, partial build, expected kB, subplan or 0, LoopRole */
	PATH_RESTRICTIONS,
	PATH_OUTPUT /* the join's columns, before any projection replaces them */
};

#define REFER(node, columns) \
	((void *) refer_to_columns((Node *) (node), columns))

static List *
child_columns(List *children, List *output)
{
	List *columns = NIL;

	for (int side = 0; side < NUM_SIDES; side++)
	{
		ListCell *cell;

		foreach(cell, ((Plan *) list_nth(children, side))->targetlist)
		{
			Expr *column = lfirst_node(TargetEntry, cell)->expr;
			Expr *upper_form = find_listed_column(output, column);

			columns =
				lappend(columns, upper_form != NULL ? upper_form : column);
		}
	}
	return columns;
}

static char *
name_relations(PlannerInfo *root, const RelOptInfo *rel)
{
	StringInfoData names;

	initStringInfo(&names);
	for (int relid = -1; (relid = bms_next_member(rel->relids, relid)) >= 0;)
	{
		RangeTblEntry *entry = planner_rt_fetch(relid, root);

		if (entry->rtekind != RTE_JOIN)
			appendStringInfo(&names, names.len > 0 ? ", %s" : "%s",
							 entry->eref->aliasname);
	}
	return names.data;
}

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *joinrel, CustomPath *path,
		  List *targetlist, List *scan_clauses, List *children)
{
	List *numbers = list_nth(path->custom_private, PATH_NUMBERS);
	List *output = list_nth(path->custom_private, PATH_OUTPUT);
	RelOptInfo *stream =
		((Path *) list_nth(path->custom_paths, STREAM))->parent;
	RelOptInfo *build = ((Path *) list_nth(path->custom_paths, BUILD))->parent;
	JoinDesc desc = {.kind = (JoinKind) linitial_int(numbers),
					 .partial_build = lsecond_int(numbers),
					 .expected_kb = lthird_int(numbers),
					 .has_volatile = inputs_may_be_volatile(root),
					 .collide_hashes = hashrel_collide_hashes,
					 .hides_rows = {rel_hides_rows(root, stream),
									rel_hides_rows(root, build)},
					 .build_name = name_relations(root, build)};
	JoinClauses clauses = classify_clauses(
		root, list_nth(path->custom_private, PATH_RESTRICTIONS), desc.kind,
		joinrel, stream, build);
	List *columns = child_columns(children, output);
	List *computed = NIL;
	CustomScan *scan = makeNode(CustomScan);
	ListCell *cell;

	isolation_note_plan(root->glob);
	statement_facts.njoins++;
	if (lfourth_int(numbers) != 0)
		drop_subplan(root->glob, lfourth_int(numbers));
	desc.keys = clauses.keys;
	desc.inequalities = clauses.inequalities;
	if (desc.keys != NIL && !kind_keeps_unmatched(desc.kind, STREAM) &&
		!desc.hides_rows[STREAM] && lfourth_int(numbers) == 0)
		desc.lookup_indexes = find_lookup_indexes(root, desc.keys, INT_MAX);
	desc.replaces_loop = llast_int(numbers) == LOOP_REPLACED;
	desc.builds_first =
		desc.replaces_loop ||
		(llast_int(numbers) == LOOP_LIKELY && desc.lookup_indexes != NIL);
	foreach(cell, desc.keys)
	{
		KeyDesc *key = lfirst(cell);

		key->expr[STREAM] = REFER(key->expr[STREAM], columns);
		key->expr[BUILD] = REFER(key->expr[BUILD], columns);
		key->clause = REFER(key->clause, columns);
	}
	foreach(cell, desc.inequalities)
	{
		Inequality *inequality = lfirst(cell);

		for (int side = 0; side < NUM_SIDES; side++)
			inequality->comparands[side].expr =
				REFER(inequality->comparands[side].expr, columns);
		inequality->condition = REFER(inequality->condition, columns);
	}
	desc.join_quals =
		REFER(clauses_in_order(root, clauses.join_quals), columns);
	desc.output_quals =
		REFER(clauses_in_order(root, clauses.output_quals), columns);
	/*
	 * For an inner join, join conditions and output conditions are equivalent.
	 * Test them on the output, which keeps the probe simple.
	 */
	if (desc.kind == KIND_INNER)
	{
		desc.output_quals = desc.join_quals;
		desc.join_quals = NIL;
	}
	foreach(cell, output)
	{
		if (!IsA(lfirst(cell), PlaceHolderVar) ||
			find_listed_column(columns, lfirst(cell)) != NULL)
			continue;
		computed = lappend(computed, lfirst(cell));
		desc.placeholders =
			lappend(desc.placeholders, REFER(lfirst(cell), columns));
	}

	scan->scan.plan.targetlist = targetlist;
	scan->flags = path->flags;
	scan->custom_plans = children;
	scan->custom_scan_tlist =
		make_scan_targetlist(list_concat(columns, computed));
	join_desc_store(&desc, scan);
	return &scan->scan.plan;
}

static CustomPathMethods path_methods = {.PlanCustomPath = make_plan};

/*
 * Make a path that joins "stream" and "build" as the measured candidate says.
 * Rows, costs and parallel fields are copied from "costed".
 */
CustomPath *
candidate_path(const Candidate *candidate, const Path *costed, Path *stream,
			   Path *build, bool partial_build)
{
	RelOptInfo *joinrel = candidate->joinrel;
	CustomPath *path = makeNode(CustomPath);
	int expected_kb = (int) Min(candidate->peak_bytes / 1024, MAX_KILOBYTES);
	LoopRole role = candidate->loop_role;

	if (role == LOOP_NONE && enable_nestloop &&
		core_would_loop(candidate, stream))
		role = LOOP_LIKELY;
	path->path = *costed;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.parent = joinrel;
	path->path.pathtarget = joinrel->reltarget;
	path->path.parallel_safe = joinrel->consider_parallel &&
							   stream->parallel_safe && build->parallel_safe;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->custom_paths = list_make2(stream, build);
	path->custom_private = list_make3(
		list_make5_int(
			candidate->kind, partial_build, expected_kb,
			candidate->subplan != NULL ? candidate->subplan->plan_id : 0, role),
		candidate->restrictions, joinrel->reltarget->exprs);
	path_methods.CustomName = node_kind_name(NODE_JOIN);
	path->methods = &path_methods;
	path_set_restrictions(path, candidate->restrictions);
	return path;
}
