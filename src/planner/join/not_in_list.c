/*
 * not_in_list.c
 *	  The subquery of a NOT IN, as the build side of a join.
 *
 * Core has already planned the subquery, and we use the paths that it made.
 * They belong to another PlannerInfo, so they enter the outer plan as those of
 * a subquery in FROM would: through a range table entry and a SubqueryScan.
 *
 * A correlated subquery must be a plain scan.  We take the equalities with the
 * outer row out of its conditions, and they become further keys of the join.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "pg/plan_walk.h"
#include "pg/planner_state.h"
#include "planner/common/input_cost.h"
#include "planner/join/not_in_list.h"
#include "planner/join/partway.h"
#include "rules/equality.h"

/* The share of an IN list that make_subplan() expects to be read. */
#define LIST_FRACTION 0.5

static Bitmapset *
add_params(Bitmapset *set, List *ids)
{
	ListCell *cell;

	foreach(cell, ids)
		set = bms_add_member(set, lfirst_int(cell));
	return set;
}

/*
 * Could createplan.c make this plan from its path a second time, as our join
 * has it do?  It cannot for grouping sets or a min() that uses an index, and
 * other extensions' scans may not expect it.
 */
static bool
can_plan_again(const Plan *plan)
{
	List *children = plan_children(plan);
	ListCell *cell;

	check_stack_depth();
	if (IsA(plan, ForeignScan) || (IsA(plan, CustomScan) && children == NIL) ||
		(IsA(plan, Agg) && ((const Agg *) plan)->groupingSets != NIL))
		return false;
	if (IsA(plan, Result) && children == NIL &&
		(exec_params_in(plan_expressions(plan)) != NULL ||
		 contain_agg_clause(
			 (Node *) list_make2(plan->targetlist, plan->qual)) ||
		 contain_agg_clause(((const Result *) plan)->resconstantqual)))
		return false;
	foreach(cell, children)
		if (!can_plan_again(lfirst(cell)))
			return false;
	return true;
}

/* The relation of a subquery that only filters and projects it, or NULL. */
static RelOptInfo *
find_sole_rel(PlannerInfo *subroot)
{
	const Query *query = subroot->parse;
	RelOptInfo *rel;
	int relid;

	if (query->hasAggs || query->hasWindowFuncs || query->hasTargetSRFs ||
		query->hasDistinctOn || query->groupClause != NIL ||
		query->groupingSets != NIL || subroot->hasHavingQual ||
		query->limitCount != NULL || query->limitOffset != NULL ||
		query->setOperations != NULL || subroot->init_plans != NIL ||
		subroot->placeholder_list != NIL ||
		!bms_get_singleton_member(subroot->all_baserels, &relid))
		return NULL;
	rel = find_base_rel(subroot, relid);
	if (IS_DUMMY_REL(rel) || rel->joininfo != NIL ||
		!rel_is_made_of_tables(subroot, rel))
		return NULL;
	return rel;
}

/*
 * Does the clause equate an expression of the list's row with one of the outer
 * row?
 */
static bool
is_correlation(const Expr *clause)
{
	const OpExpr *equality = (const OpExpr *) clause;

	if (!is_opclause(clause) || !clause_is_hashable(equality))
		return false;
	for (int inner = 0; inner < 2; inner++)
		if (pull_paramids(list_nth(equality->args, inner)) == NULL &&
			contain_var_clause(list_nth(equality->args, inner)) &&
			!contain_var_clause(list_nth(equality->args, 1 - inner)))
			return true;
	return false;
}

static Outcome
decorrelate(NotInList *list)
{
	const RelOptInfo *rel = find_sole_rel(list->subroot);
	PlannerInfo *subroot;
	List *others = NIL;
	ListCell *cell;

	if (rel == NULL)
		return OUTCOME_CORRELATION;
	list->outputs = get_tlist_exprs(list->subroot->processed_tlist, false);
	if (pull_paramids((Expr *) list->outputs) != NULL)
		return OUTCOME_CORRELATION;
	foreach(cell, rel->baserestrictinfo)
	{
		RestrictInfo *restriction = lfirst(cell);

		if (pull_paramids(restriction->clause) == NULL)
			others = lappend(others, restriction);
		else if (is_correlation(restriction->clause))
			list->correlations =
				lappend(list->correlations, restriction->clause);
		else
			return OUTCOME_CORRELATION;
	}

	/*
	 * create_plan() expects the columns to be the PlannerInfo's own, and
	 * examine_variable() looks for their statistics through its Query.
	 */
	subroot = palloc(sizeof(PlannerInfo));
	*subroot = *list->subroot;
	subroot->parse = palloc(sizeof(Query));
	*subroot->parse = *list->subroot->parse;
	list->subroot = subroot;
	list->rows = partway_rel(subroot, rel, others,
							 list_make2(list->outputs, list->correlations));
	subroot->parse->targetList = subroot->processed_tlist =
		make_tlist_from_pathtarget(list->rows->reltarget);
	set_cheapest(list->rows);
	list->path = list->rows->cheapest_total_path;
	return OUTCOME_NONE;
}

/*
 * Fill in "list", or say why a join cannot read it.  Nothing is added to the
 * outer query yet.
 */
Outcome
not_in_list_examine(NotInList *list, PlannerInfo *root, const SubPlan *subplan,
					List *equalities)
{
	List *subplans = root->glob->subplans;
	const Plan *plan = list_nth(subplans, subplan->plan_id - 1);
	Bitmapset *params =
		add_params(add_params(NULL, subplan->parParam), subplan->paramIds);
	List *keys = list_make1(subplan->args);
	Effects of_keys;
	ListCell *cell;

	foreach(cell, equalities)
		keys = lappend(keys, lsecond(lfirst_node(OpExpr, cell)->args));
	*list = (NotInList){
		.subplan = subplan,
		.equalities = equalities,
		.subroot = list_nth(root->glob->subroots, subplan->plan_id - 1),
		.effects = plan_effects(plan, subplans, params)};
	of_keys = expression_effects(keys, subplans, params);
	list->effects = Max(list->effects, of_keys);

	/* planagg.c plans copies of the query that all use this one subplan. */
	if (list->subroot->parent_root != root)
		return OUTCOME_INPUT;
	if (list->effects == EFFECTS_VOLATILE)
		return OUTCOME_MUST_REPEAT;

	/* Unless core hashes the list, it reads only as far as the first match. */
	if (list->effects == EFFECTS_MAY_FAIL && !subplan->useHashTable)
		return OUTCOME_MAY_FAIL;

	if (subplan->parParam != NIL)
		return decorrelate(list);
	if (!can_plan_again(plan))
		return OUTCOME_INPUT;
	list->rows = fetch_upper_rel(list->subroot, UPPERREL_FINAL, NULL);
	list->path = get_cheapest_fractional_path(list->rows, LIST_FRACTION);
	return OUTCOME_NONE;
}

/* EXPLAIN's name for the build side. */
static const char *
name_list(PlannerInfo *subroot)
{
	int relid;

	if (bms_get_singleton_member(subroot->all_baserels, &relid) &&
		planner_rt_fetch(relid, subroot)->rtekind != RTE_SUBQUERY)
		return planner_rt_fetch(relid, subroot)->eref->aliasname;
	return "not_in";
}

static RelOptInfo *
add_subquery_rel(PlannerInfo *root, PlannerInfo *subroot)
{

	int relid = list_length(root->parse->rtable) + 1;
	List *names = NIL;
	List *columns = NIL;
	RelOptInfo *rel;
	ListCell *cell;

	foreach(cell, subroot->processed_tlist)
	{
		TargetEntry *column = lfirst(cell);
		char *name = column->resname;

		if (column->resjunk)
			continue;
		if (name == NULL && IsA(column->expr, Var))
			name = get_rte_attribute_name(
				planner_rt_fetch(((Var *) column->expr)->varno, subroot),
				((Var *) column->expr)->varattno);
		names = lappend(names, makeString(name != NULL ? name : "?column?"));
		columns = lappend(columns, makeVarFromTargetEntry(relid, column));
	}
	rel = add_subquery_to_level(root, subroot,
								makeAlias(name_list(subroot), names));
	rel->reltarget->exprs = columns;
	return rel;
}

/* A SubqueryScan of the list.  It costs nothing: setrefs.c will remove it. */
static Path *
subquery_path(RelOptInfo *rel, Path *subpath)
{
	SubqueryScanPath *scan = makeNode(SubqueryScanPath);
	Path *input = subpath;

	if (IsA(subpath, ProjectionPath) && ((ProjectionPath *) subpath)->dummypp)
		input = ((ProjectionPath *) subpath)->subpath;
	scan->subpath = subpath;
	scan->path = *subpath;
	scan->path.type = T_SubqueryScanPath;
	scan->path.pathtype = T_SubqueryScan;
	scan->path.parent = rel;
	scan->path.pathtarget = rel->reltarget;
	scan->path.parallel_aware = false;
	scan->path.pathkeys = NIL;
	scan->path.total_cost +=
		Min(cost_of_input(rel->subroot, input) - input->total_cost, 0);
	return &scan->path;
}

static void
add_list_paths(RelOptInfo *rel, const NotInList *list)
{
	Path *for_workers =
		get_cheapest_parallel_safe_total_inner(list->rows->pathlist);

	rel->rows = rel->tuples = list->path->rows;
	rel->reltarget->width = list->path->pathtarget->width;
	rel->pathlist = list_make1(subquery_path(rel, list->path));

	/*
	 * Another path might meet rows that core's does not, or use the subplan of
	 * an inner NOT IN that was dropped when core's path became a plan.
	 */
	if (list->effects == EFFECTS_NONE &&
		!list_member_ptr(list->subroot->glob->subplans, NULL))
	{
		if (!list->path->parallel_safe && for_workers != NULL)
			add_path(rel, subquery_path(rel, for_workers));
		if (list->rows->partial_pathlist != NIL)
			rel->partial_pathlist = list_make1(
				subquery_path(rel, linitial(list->rows->partial_pathlist)));
	}
	rel->consider_parallel =
		rel->partial_pathlist != NIL ||
		get_cheapest_parallel_safe_total_inner(rel->pathlist) != NULL;
	set_cheapest(rel);
}

/* Replace whatever equals an element of "from" by its counterpart in "to". */
typedef struct Substitution
{
	List *from; /* Vars, or the ids of Params */
	List *to;
} Substitution;

static Node *
substitute(Node *node, void *context)
{
	const Substitution *substitution = context;
	const List *from = substitution->from;

	if (node == NULL)
		return NULL;
	if (IsA(node, Var) || IsA(node, Param))
		for (int i = 0; i < list_length(from); i++)
			if (IsA(from, IntList)
					? IsA(node, Param) &&
						  ((Param *) node)->paramkind == PARAM_EXEC &&
						  ((Param *) node)->paramid == list_nth_int(from, i)
					: equal(node, list_nth(from, i)))
				return copyObject((Node *) list_nth(substitution->to, i));
	return expression_tree_mutator(node, substitute, context);
}

static List *
replaced(List *expressions, List *from, List *to)
{
	Substitution substitution = {from, to};

	return (List *) substitute((Node *) expressions, &substitution);
}

/* A condition that decides a match in a join whose result is "outer". */
static RestrictInfo *
make_key(PlannerInfo *root, const RelOptInfo *outer, Expr *clause)
{
	RestrictInfo *key = make_simple_restrictinfo(root, clause);

	key->is_pushed_down = false;
	key->required_relids = outer->relids;
	if (is_opclause(clause))
		key->hashjoinoperator = ((OpExpr *) clause)->opno;
	return key;
}

/*
 * Add the list to the outer query as a relation, which only our join will use.
 * "*keys" receives the RestrictInfos under which a list row excludes a row of
 * "outer": each equality is true or NULL, and each correlation is true.
 */
RelOptInfo *
not_in_list_add_rel(const NotInList *list, PlannerInfo *root,
					const RelOptInfo *outer, List **keys)
{
	const SubPlan *subplan = list->subplan;
	RelOptInfo *rel = add_subquery_rel(root, list->subroot);
	List *outputs = rel->reltarget->exprs;
	List *correlations = NIL;
	List *equalities;
	ListCell *cell;

	add_list_paths(rel, list);
	if (subplan->parParam != NIL)
	{
		List *inside = list->rows->reltarget->exprs;

		correlations = replaced(replaced(list->correlations, inside, outputs),
								subplan->parParam, subplan->args);
		outputs = replaced(list->outputs, inside, outputs);
	}
	equalities = replaced(list->equalities, subplan->paramIds, outputs);

	*keys = NIL;
	foreach(cell, equalities)
	{
		BooleanTest *test = makeNode(BooleanTest);

		test->arg = lfirst(cell);
		test->booltesttype = IS_NOT_FALSE;
		test->location = -1;
		*keys = lappend(*keys, make_key(root, outer, (Expr *) test));
	}
	foreach(cell, correlations)
		*keys = lappend(*keys, make_key(root, outer, lfirst(cell)));
	return rel;
}
