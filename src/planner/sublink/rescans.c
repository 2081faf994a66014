/*
 * rescans.c
 *	  Planning a HashedRescan for a nested loop or the list of an IN.
 *
 * The node never reads a row that core would not read, and every condition is
 * still tested, in its order, on the rows that the node finds.  So by the rule
 *in effects.h it is enough that nothing is volatile, and that the keys qualify
 * (search_keys.c).
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

#include "base/effects.h"
#include "base/settings.h"
#include "plan/subquery_desc.h"
#include "planner/sublink/repeats.h"
#include "planner/sublink/search_keys.h"

/*
 * Hashing takes as long as five scans, or nine on disk.  After this many scans
 * it adds less than a tenth, even if no further outer row comes.
 */
#define PATIENCE 48
#define PATIENCE_ON_DISK 80
#define FORCED_PATIENCE 1
#define STORED_ROW_OVERHEAD 72

/* A rescan that costs less is about as quick as passing it a parameter. */
#define TRIVIAL_RESCAN_OPS 32

/* Begin a description.  "rows" is a guess at how many the input has. */
RescanDesc
rescan_describe(List *alternatives, const Plan *input, double rows)
{
	double bytes = rows * (input->plan_width + STORED_ROW_OVERHEAD);
	int patience = list_length(alternatives) *
				   (bytes > (double) get_hash_memory_limit() ? PATIENCE_ON_DISK
															 : PATIENCE);

	return (RescanDesc){.alternatives = alternatives,
						.patience = hashrel_force ? FORCED_PATIENCE : patience,
						.memory_share = 1,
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

bool
repeats_is_volatile(const Repeats *repeats, const void *expression)
{
	return expression_effects(expression, repeats->statement->subplans, NULL) ==
		   EFFECTS_VOLATILE;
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
	if (plan_effects(plan, repeats->statement->subplans, NULL) ==
		EFFECTS_VOLATILE)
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
	desc =
		rescan_describe((List *) move_below_loop((Node *) alternatives, &keys),
						*place, (*place)->plan_rows);
	rescan_desc_store(&desc, repeats_cover(repeats, place));
}

/* The subplan's output Param becomes the first column of our lefttree. */
static Node *
refer_to_list(Node *node, void *context)
{
	if (node == NULL || !IsA(node, Param) ||
		((Param *) node)->paramkind != PARAM_EXEC)
		return expression_tree_mutator(node, refer_to_list, context);
	return (Node *) makeVar(OUTER_VAR, 1, exprType(node), exprTypmod(node),
							exprCollation(node), 0);
}

/* Have the subplan compute its operand into "probe" while "wanted" is true. */
static void
pass_operand(SubPlan *subplan, const Param *probe, Param *wanted)
{
	CaseExpr *operand = makeNode(CaseExpr);
	CaseWhen *when = makeNode(CaseWhen);

	when->expr = (Expr *) wanted;
	when->result = copyObject(
		(Expr *) linitial(castNode(OpExpr, subplan->testexpr)->args));
	operand->casetype = probe->paramtype;
	operand->casecollid = probe->paramcollid;
	operand->args = list_make1(when);
	operand->defresult = (Expr *) makeNullConst(
		probe->paramtype, probe->paramtypmod, probe->paramcollid);
	operand->location = when->location = -1;
	subplan->parParam = list_make1_int(probe->paramid);
	subplan->args = list_make1(operand);
}

/* "subplan" is uncorrelated and not hashed. */
Refusal
hash_list(Repeats *repeats, const SubPlan *subplan)
{
	Plan **place = repeats_subplan_place(repeats, subplan->plan_id);
	OpExpr *equality =
		list_length(subplan->paramIds) == 1
			? sublink_equality(subplan->subLinkType, subplan->testexpr)
			: NULL;
	Node *operand;
	Param *probe;
	Param *wanted;
	Refusal refusal;
	RescanDesc desc;
	ListCell *cell;

	if (equality == NULL)
		return REFUSAL_NO_KEY;
	if (!enable_hashjoin)
		return REFUSAL_HASHJOIN_DISABLED;
	if (repeats_is_volatile(repeats, equality))
		return REFUSAL_VOLATILE;

	/* We know that the list has a row only as long as it does not change. */
	operand = linitial(equality->args);
	if (!bms_is_empty((*place)->extParam) &&
		expression_effects(operand, NIL, NULL) != EFFECTS_NONE)
		return REFUSAL_MAY_FAIL;
	refusal = check_input(repeats, *place);
	if (refusal != REFUSAL_NONE)
		return refusal;

	probe = add_param(repeats, operand);
	wanted = add_param(repeats, makeBoolConst(false, false));
	equality->args =
		list_make2(probe, refer_to_list(lsecond(equality->args), NULL));
	desc = rescan_describe(list_make1(list_make1(equality)), *place,
						   (*place)->plan_rows);
	desc.probe_param = probe->paramid;
	desc.wanted_param = wanted->paramid;
	rescan_desc_store(&desc, repeats_cover(repeats, place));

	foreach(cell, repeats->references)
		if (lfirst_node(SubPlan, cell)->plan_id == subplan->plan_id)
			pass_operand(lfirst(cell), probe, wanted);
	return REFUSAL_NONE;
}
