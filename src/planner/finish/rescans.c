/*
 * rescans.c
 *	  Planning a HashedRescan for a nested loop or the list of an IN.
 *
 * The node never reads a row that core would not read, and every condition is
 * still tested, in its order, on the rows that the node finds.  So by the rule
 * in effects.h it is enough that nothing is volatile, and that the keys qualify
 * (search_keys.c).
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

#include "base/settings.h"
#include "pg/plan_walk.h"
#include "plan/subquery_desc.h"
#include "planner/common/search_keys.h"
#include "planner/finish/repeats.h"
#include "rules/effects.h"
#include "rules/state.h"

/*
 * Hashing takes as long as five scans, or nine on disk.  After this many scans
 * it adds less than a tenth, even if no further outer row comes.
 */
#define PATIENCE 48
#define PATIENCE_ON_DISK 80
#define FORCED_PATIENCE 1

/* A rescan that costs less is about as quick as passing it a parameter. */
#define TRIVIAL_RESCAN_OPS 32

/* Begin a description.  "rows" is a guess at how many the input has. */
RescanDesc
rescan_describe(const PlanEdit *edit, RescanMode mode, List *alternatives,
				const Plan *input, double rows)
{
	double bytes = rows * (input->plan_width + STORED_ROW_OVERHEAD);
	int patience = list_length(alternatives) *
				   (bytes > (double) get_hash_memory_limit() ? PATIENCE_ON_DISK
															 : PATIENCE);

	return (RescanDesc){.mode = mode,
						.alternatives = alternatives,
						.patience = hashrel_force ? FORCED_PATIENCE : patience,
						.memory_share = 1,
						.reads_state =
							plan_state_use(input, edit->statement).reads != 0 ||
							expression_state_use(alternatives, NIL).reads != 0};
}

/* May the rows of this plan be read once instead of many times? */
static Outcome
check_input(PlanEdit *edit, const Plan *plan)
{
	double ops = IsA(plan, Material) ? plan->plan_rows
									 : plan->total_cost / cpu_operator_cost;

	if (ops < TRIVIAL_RESCAN_OPS && !hashrel_force)
		return OUTCOME_TRIVIAL;
	if (!edit_may_consider(edit))
		return OUTCOME_TOO_MANY;
	if (must_repeat_plan(edit, plan))
		return OUTCOME_MUST_REPEAT;
	return OUTCOME_NONE;
}

typedef struct LoopKeys
{
	PlanEdit *edit;
	NestLoop *loop;
} LoopKeys;

/* The inner row becomes our lefttree's, and the outer row's columns Params. */
static Node *
move_below_loop(Node *node, void *context)
{
	LoopKeys *keys = context;

	Var *var;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, move_below_loop, keys);
	var = copyObject((Var *) node);
	if (var->varno == INNER_VAR)
	{
		var->varno = OUTER_VAR;
		return (Node *) var;
	}
	return (Node *) edit_pass_to_inner(keys->edit, keys->loop, var);
}

/*
 * Put a HashedRescan on the loop's inner side, if the join's conditions have
 * keys.  Core joins on an OR of equalities only by a nested loop, and on a
 * plain equality also if it expects next to no outer rows.
 */
void
hash_inner_side(PlanEdit *edit, NestLoop *loop)
{
	Plan **place = &loop->join.plan.righttree;
	List *conditions = loop->join.joinqual;
	LoopKeys keys = {edit, loop};
	KeyFinder finder = {0};
	List *alternatives;
	RescanDesc desc;

	if (loop->nestParams != NIL || conditions == NIL)
		return;
	finder.first_test = first_test_of(linitial(conditions));
	alternatives = find_alternatives(&finder, conditions);
	if (alternatives == NIL || check_input(edit, *place) != OUTCOME_NONE ||
		must_repeat_expression(edit, conditions))
		return;
	desc =
		rescan_describe(edit, RESCAN_LOOP,
						(List *) move_below_loop((Node *) alternatives, &keys),
						*place, (*place)->plan_rows);
	rescan_desc_store(&desc, edit_cover(edit, place));
}

/* The subplan's output Params become the columns of our lefttree. */
static Node *
refer_to_list(Node *node, void *context)
{
	const List *ids = context;
	int column = 0;

	if (node == NULL || !IsA(node, Param) ||
		((Param *) node)->paramkind != PARAM_EXEC)
		return expression_tree_mutator(node, refer_to_list, context);
	while (list_nth_int(ids, column) != ((Param *) node)->paramid)
		column++;
	return (Node *) makeVar(OUTER_VAR, (AttrNumber) (column + 1),
							exprType(node), exprTypmod(node),
							exprCollation(node), 0);
}

static Expr *
operand_of(List *equalities, int n)
{
	return linitial(list_nth_node(OpExpr, equalities, n)->args);
}

/* Would we compute something that may fail, where core might not? */
static bool
keys_may_fail(const SubPlan *subplan, List *equalities, const Plan *list)
{
	Bitmapset *columns = NULL;
	ListCell *cell;

	/* We know that the list has a row only as long as it does not change. */
	if (!bms_is_empty(list->extParam) &&
		expression_effects(operand_of(equalities, 0), NIL, NULL) !=
			EFFECTS_NONE)
		return true;

	/* Core stops comparing a row at the first column that differs. */
	foreach(cell, subplan->paramIds)
		columns = bms_add_member(columns, lfirst_int(cell));
	for_each_from(cell, equalities, 1)
		if (expression_effects(lfirst_node(OpExpr, cell)->args, NIL, columns) !=
			EFFECTS_NONE)
			return true;
	return false;
}

/*
 * Put a HashedRescan on the list of an ANY or ALL, which must be uncorrelated
 * and not hashed by core.  Returns OUTCOME_NONE, or else why it did not.
 */
Outcome
hash_list(PlanEdit *edit, const SubPlan *subplan)
{
	Plan **place = edit_subplan_place(edit, subplan->plan_id);
	List *equalities = sublink_equalities(subplan);
	List *probes = NIL;
	Param *wanted;
	Outcome outcome;
	RescanDesc desc;
	ListCell *cell;

	if (equalities == NIL)
		return OUTCOME_UNHASHABLE_TEST;
	if (!enable_hashjoin)
		return OUTCOME_HASHJOIN_DISABLED;
	if (must_repeat_expression(edit, equalities))
		return OUTCOME_MUST_REPEAT;
	if (keys_may_fail(subplan, equalities, *place))
		return OUTCOME_MAY_FAIL;
	outcome = check_input(edit, *place);
	if (outcome != OUTCOME_NONE)
		return outcome;

	foreach(cell, equalities)
	{
		OpExpr *equality = lfirst(cell);

		probes =
			lappend(probes, edit_add_param(edit, linitial(equality->args)));
		equality->args =
			list_make2(llast(probes), refer_to_list(lsecond(equality->args),
													subplan->paramIds));
	}
	wanted = edit_add_param(edit, makeBoolConst(false, false));
	desc = rescan_describe(edit, RESCAN_LIST, list_make1(equalities), *place,
						   (*place)->plan_rows);
	desc.probe_param = linitial_node(Param, probes)->paramid;
	desc.wanted_param = wanted->paramid;
	desc.shows_unknown =
		subplan->subLinkType == ALL_SUBLINK || !subplan->unknownEqFalse;
	rescan_desc_store(&desc, edit_cover(edit, place));

	foreach(cell, edit->references)
	{
		SubPlan *reference = lfirst(cell);

		if (reference->plan_id == subplan->plan_id &&
			list_length(equalities = sublink_equalities(reference)) ==
				list_length(probes))
			edit_pass_operands(reference, equalities, probes, wanted);
	}
	return OUTCOME_NONE;
}
