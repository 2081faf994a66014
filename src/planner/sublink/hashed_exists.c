/*
 * hashed_exists.c
 *	  The true cost of a scan that tests an EXISTS which core will hash.
 *
 * Core plans an EXISTS under OR twice: to be run for each row, and to be hashed
 * once.  It chooses only when the plan is finished, and until then charges for
 * the first way, which may be thousands of times dearer.  Beside that cost all
 * ways to join the table look the same, and a very slow one may win.
 *
 * We make the same choice early, and add the table's scans again at the cost
 * that follows from it.  The conditions themselves and their order are not
 * changed.
 *
 * Where the first way is a few lookups, our nodes must not tip the choice
 * against it: core overrates lookups, and forgets a LIMIT above them.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/pathnode.h"

#include "base/settings.h"
#include "pg/plan_walk.h"
#include "planner/common/query_level.h"
#include "planner/sublink/hashed_exists.h"
#include "planner/sublink/in_workers.h"

/* setrefs.c expects a condition to be tested this often for each result row. */
#define TESTS_PER_ROW 2

/* Core's own plan costs about this many times as much as one with our nodes. */
#define CORES_COST_FACTOR 4

typedef struct Choice
{
	double calls;
	QualCost change; /* from what core has charged */
} Choice;

static bool
reprice_hashed(Node *node, void *context)
{
	PlannerInfo *root = context;
	PlanWalk walk = {root->glob->subplans, find_our_node};
	SubPlan *hashed;
	const Plan *plan;

	if (node == NULL)
		return false;
	if (!IsA(node, AlternativeSubPlan))
		return expression_tree_walker(node, reprice_hashed, root);
	hashed = llast(((AlternativeSubPlan *) node)->subplans);
	plan = planner_subplan_get_plan(root, hashed);
	if (subplan_is_cheap(linitial(((AlternativeSubPlan *) node)->subplans)) &&
		walk_plan(plan, &walk))
		hashed->startup_cost =
			Max(hashed->startup_cost, plan->total_cost * CORES_COST_FACTOR);
	return false;
}

static bool
choose_alternatives(Node *node, void *context)
{
	Choice *choice = context;
	const SubPlan *charged;
	const SubPlan *hashed;
	Cost startup;
	Cost per_call;

	if (node == NULL || IsA(node, PlaceHolderVar) || IsA(node, SubPlan))
		return false;
	if (!IsA(node, AlternativeSubPlan))
		return expression_tree_walker(node, choose_alternatives, choice);

	charged = linitial(((AlternativeSubPlan *) node)->subplans);
	hashed = llast(((AlternativeSubPlan *) node)->subplans);
	startup = hashed->startup_cost - charged->startup_cost;
	per_call = hashed->per_call_cost - charged->per_call_cost;
	if (per_call < 0 && startup + choice->calls * per_call <= 0)
	{
		choice->change.startup += startup;
		choice->change.per_tuple += per_call;
	}
	return false;
}

/*
 * The fewest rows that any path of the table returns.  We count on hashing only
 * if core would choose it even for a scan that looks up a few rows for a nested
 * loop.  Otherwise we might draw the planner away from that loop, which is
 * often far quicker than its cost says.
 */
static double
fewest_rows(const RelOptInfo *rel)
{
	double rows = rel->rows;
	ListCell *cell;

	foreach(cell, rel->pathlist)
		rows = Min(rows, ((Path *) lfirst(cell))->rows);
	return rows;
}

/* Give such a hashed EXISTS the cost that core's own plan would have. */
void
hashed_exists_reprice(PlannerInfo *root)
{
	if (root->hasAlternativeSubPlans && hashrel_enabled && !hashrel_force)
		reprice_hashed(
			(Node *) list_make2(root->processed_tlist, root->parse->jointree),
			root);
}

/*
 * If core will hash an EXISTS in a plain table's conditions, add the table's
 * scans again at their true cost, and lower its baserestrictcost.
 */
void
hashed_exists_add_paths(PlannerInfo *root, RelOptInfo *rel,
						const RangeTblEntry *entry)
{
	int count = list_length(rel->baserestrictinfo);
	QualCost *charged;
	bool changed = false;

	if (!root->hasAlternativeSubPlans || !is_plain_table(entry) ||
		IS_DUMMY_REL(rel) || !bms_is_empty(rel->lateral_relids))
		return;

	/* Only a TID scan can test WHERE CURRENT OF. */
	for (int n = 0; n < count; n++)
		if (IsA(list_nth_node(RestrictInfo, rel->baserestrictinfo, n)->clause,
				CurrentOfExpr))
			return;

	charged = palloc(count * sizeof(QualCost));
	for (int n = 0; n < count; n++)
	{
		RestrictInfo *restriction = list_nth(rel->baserestrictinfo, n);
		Choice choice = {fewest_rows(rel) * TESTS_PER_ROW};

		charged[n] = restriction->eval_cost;
		Assert(charged[n].startup >= 0);
		if (!restriction->pseudoconstant)
			choose_alternatives((Node *) restriction->clause, &choice);
		restriction->eval_cost.startup =
			Max(charged[n].startup + choice.change.startup, 0);
		restriction->eval_cost.per_tuple += choice.change.per_tuple;
		changed |= choice.change.per_tuple < 0;
	}

	if (changed)
	{
		cost_qual_eval(&rel->baserestrictcost, rel->baserestrictinfo, root);
		add_table_scans(root, rel);
	}

	/* Restore core's costs: createplan.c sorts the conditions by them. */
	for (int n = 0; n < count; n++)
		list_nth_node(RestrictInfo, rel->baserestrictinfo, n)->eval_cost =
			charged[n];
}
