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
#include "planner/sublink/repeats.h"
#include "planner/sublink/search_keys.h"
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
rescan_describe(const Repeats *repeats, List *alternatives, const Plan *input,
				double rows)
{
	double bytes = rows * (input->plan_width + STORED_ROW_OVERHEAD);
	int patience = list_length(alternatives) *
				   (bytes > (double) get_hash_memory_limit() ? PATIENCE_ON_DISK
															 : PATIENCE);

	return (RescanDesc){
		.alternatives = alternatives,
		.patience = hashrel_force ? FORCED_PATIENCE : patience,
		.memory_share = 1,
		.reads_state = plan_state_use(input, repeats->statement).reads != 0 ||
					   expression_state_use(alternatives, NIL).reads != 0,
		.probe_param = -1,
		.wanted_param = -1};
}

static Param *
add_param(Repeats *repeats, const Node *value)
{
	List **types = &repeats->statement->paramExecTypes;

	*types = lappend_oid(*types, exprType(value));
	return make_exec_param(list_length(*types) - 1, value);
}

/* Could the statement's own rows change any of this state? */
static bool
statement_changes(Repeats *repeats, int state)
{
	ListCell *cell;

	if (state != 0 && !repeats->knows_changes)
	{
		List *plans = statement_plans(repeats->statement);

		foreach(cell, plans)
			repeats->changes |=
				plan_state_use(lfirst(cell), repeats->statement).changes;
		repeats->knows_changes = true;
	}
	return (state & repeats->changes) != 0;
}

/* Must the expression be evaluated exactly when core would evaluate it? */
bool
repeats_is_volatile(Repeats *repeats, const void *expression)
{
	List *subplans = repeats->statement->subplans;

	return expression_is_volatile(expression, subplans) ||
		   statement_changes(repeats,
							 expression_state_use(expression, subplans).reads);
}

/* The same for running a plan. */
bool
repeats_plan_is_volatile(Repeats *repeats, const Plan *plan)
{
	return plan_effects(plan, repeats->statement->subplans, NULL) ==
			   EFFECTS_VOLATILE ||
		   statement_changes(repeats,
							 plan_state_use(plan, repeats->statement).reads);
}

/* May the rows of this plan be read once instead of many times? */
static Refusal
check_input(Repeats *repeats, const Plan *plan)
{
	double ops = IsA(plan, Material) ? plan->plan_rows
									 : plan->total_cost / cpu_operator_cost;

	if (ops < TRIVIAL_RESCAN_OPS && !hashrel_force)
		return REFUSAL_TRIVIAL;
	if (!repeats_may_consider(repeats))
		return REFUSAL_TOO_MANY;
	if (repeats_plan_is_volatile(repeats, plan))
		return REFUSAL_VOLATILE;
	return REFUSAL_NONE;
}

typedef struct LoopKeys
{
	Repeats *repeats;
	NestLoop *loop;
} LoopKeys;

/* The inner row becomes our lefttree's, and the outer row's columns Params. */
static Node *
move_below_loop(Node *node, void *context)
{
	LoopKeys *keys = context;
	NestLoopParam *passed;
	Param *param;
	Var *var;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, move_below_loop, keys);
	var = copyObject((Var *) node);
	if (var->varno == INNER_VAR)
	{
		var->varno = OUTER_VAR;
		return (Node *) var;
	}
	param = add_param(keys->repeats, node);
	passed = makeNode(NestLoopParam);
	passed->paramno = param->paramid;
	passed->paramval = var;
	keys->loop->nestParams = lappend(keys->loop->nestParams, passed);
	return (Node *) param;
}

/*
 * Core joins on an OR of equalities only by a nested loop, and on a plain
 * equality also if it expects next to no outer rows.
 */
void
hash_inner_side(Repeats *repeats, NestLoop *loop)
{
	Plan **place = &loop->join.plan.righttree;
	List *conditions = loop->join.joinqual;
	LoopKeys keys = {repeats, loop};
	KeyFinder finder = {0};
	List *alternatives;
	RescanDesc desc;

	if (loop->nestParams != NIL || conditions == NIL)
		return;
	finder.first_test = first_test_of(linitial(conditions));
	alternatives = find_alternatives(&finder, conditions);
	if (alternatives == NIL || check_input(repeats, *place) != REFUSAL_NONE ||
		repeats_is_volatile(repeats, conditions))
		return;
	desc = rescan_describe(
		repeats, (List *) move_below_loop((Node *) alternatives, &keys), *place,
		(*place)->plan_rows);
	rescan_desc_store(&desc, repeats_cover(repeats, place));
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

/*
 * Have the subplan compute its operands into "probes" while "wanted" is true.
 */
static void
pass_operands(SubPlan *subplan, List *probes, Param *wanted)
{
	List *equalities = sublink_equalities(subplan);

	if (list_length(equalities) != list_length(probes))
		return;
	subplan->parParam = subplan->args = NIL;
	for (int k = 0; k < list_length(probes); k++)
	{
		const Param *probe = list_nth(probes, k);
		CaseExpr *operand = makeNode(CaseExpr);
		CaseWhen *when = makeNode(CaseWhen);

		when->expr = (Expr *) wanted;
		when->result = operand_of(equalities, k);
		operand->casetype = probe->paramtype;
		operand->casecollid = probe->paramcollid;
		operand->args = list_make1(when);
		operand->defresult = (Expr *) makeNullConst(
			probe->paramtype, probe->paramtypmod, probe->paramcollid);
		operand->location = when->location = -1;
		subplan->parParam = lappend_int(subplan->parParam, probe->paramid);
		subplan->args = lappend(subplan->args, operand);
	}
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

/* "subplan" is uncorrelated and not hashed. */
Refusal
hash_list(Repeats *repeats, const SubPlan *subplan)
{
	Plan **place = repeats_subplan_place(repeats, subplan->plan_id);
	List *equalities = sublink_equalities(subplan);
	List *probes = NIL;
	Param *wanted;
	Refusal refusal;
	RescanDesc desc;
	ListCell *cell;

	if (equalities == NIL)
		return REFUSAL_NO_KEY;
	if (!enable_hashjoin)
		return REFUSAL_HASHJOIN_DISABLED;
	if (repeats_is_volatile(repeats, equalities))
		return REFUSAL_VOLATILE;
	if (keys_may_fail(subplan, equalities, *place))
		return REFUSAL_MAY_FAIL;
	refusal = check_input(repeats, *place);
	if (refusal != REFUSAL_NONE)
		return refusal;

	foreach(cell, equalities)
	{
		OpExpr *equality = lfirst(cell);

		probes = lappend(probes, add_param(repeats, linitial(equality->args)));
		equality->args =
			list_make2(llast(probes), refer_to_list(lsecond(equality->args),
													subplan->paramIds));
	}
	wanted = add_param(repeats, makeBoolConst(false, false));
	desc = rescan_describe(repeats, list_make1(equalities), *place,
						   (*place)->plan_rows);
	desc.probe_param = linitial_node(Param, probes)->paramid;
	desc.wanted_param = wanted->paramid;
	desc.shows_unknown =
		subplan->subLinkType == ALL_SUBLINK || !subplan->unknownEqFalse;
	rescan_desc_store(&desc, repeats_cover(repeats, place));

	foreach(cell, repeats->references)
		if (lfirst_node(SubPlan, cell)->plan_id == subplan->plan_id)
			pass_operands(lfirst(cell), probes, wanted);
	return REFUSAL_NONE;
}
