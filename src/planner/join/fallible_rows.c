/*
 * fallible_rows.c
 *	  Whether reading more rows than core does could raise an error.
 *
 * rules/effects.c answers the same for a finished plan.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"

#include "pg/planner_state.h"
#include "planner/join/candidate.h"
#include "rules/effects.h"
#include "rules/infallible.h"

/*
 * Might one of the relation's conditions raise an error?  Then it must see only
 * the rows that have a wanted key, as in core's loop.  Conditions that can fail
 * are often costly too.
 */
bool
has_fallible_conditions(const RelOptInfo *rel)
{
	return !expression_is_infallible(
		(Node *) extract_actual_clauses(rel->baserestrictinfo, false));
}

static bool
subquery_may_fail(const PlannerInfo *subroot)
{
	return subroot->parse->setOperations != NULL ||
		   !expression_is_infallible((Node *) subroot->processed_tlist) ||
		   !expression_is_infallible(subroot->parse->havingQual) ||
		   rows_may_fail(subroot, subroot->all_baserels);
}

static bool
base_rel_may_fail(const PlannerInfo *root, const RelOptInfo *rel)
{
	ListCell *cell;

	check_stack_depth();
	if (has_fallible_conditions(rel))
		return true;
	if (rel->rtekind == RTE_CTE)
	{
		const Plan *cte = plan_of_cte(root, planner_rt_fetch(rel->relid, root));

		return cte == NULL ||
			   plan_effects(cte, root->glob->subplans, NULL) != EFFECTS_NONE;
	}
	if (rel->subroot != NULL)
		return subquery_may_fail(rel->subroot);
	if (rel->rtekind != RTE_SUBQUERY)
		return false;

	/* The arms of a UNION ALL. */
	foreach(cell, root->append_rel_list)
	{
		const AppendRelInfo *arm = lfirst(cell);

		if (arm->parent_relid == rel->relid &&
			(!expression_is_infallible((Node *) arm->translated_vars) ||
			 base_rel_may_fail(root, root->simple_rel_array[arm->child_relid])))
			return true;
	}
	return false;
}

/* Equalities between inner joined relations are not among their conditions. */
static bool
keys_may_fail(const PlannerInfo *root, const RelOptInfo *rel, Relids relids)
{
	List *equivalents = equivalents_of(root, rel);
	ListCell *cell;

	foreach(cell, equivalents)
	{
		const EquivalenceMember *key = lfirst(cell);

		if (!key->em_is_const && bms_is_subset(key->em_relids, relids) &&
			!expression_is_infallible((Node *) key->em_expr))
			return true;
	}
	return false;
}

/* Might making these relations' rows, or joining them, raise an error? */
bool
rows_may_fail(const PlannerInfo *root, Relids relids)
{
	const RelOptInfo *rel;

	for (int id = -1; (rel = next_base_rel(root, relids, &id)) != NULL;)
	{
		ListCell *cell;

		if (base_rel_may_fail(root, rel) || keys_may_fail(root, rel, relids))
			return true;
		foreach(cell, rel->joininfo)
		{
			const RestrictInfo *condition = lfirst(cell);

			if (bms_is_subset(condition->required_relids, relids) &&
				!expression_is_infallible((Node *) condition->clause))
				return true;
		}
	}
	return false;
}

/*
 * As rows_may_fail(), with what the join computes from each row of that side.
 */
bool
side_may_fail(const Candidate *candidate, Side side)
{
	List *operands = NIL;
	ListCell *cell;

	foreach(cell, candidate->clauses.keys)
		operands = lappend(operands, ((KeyDesc *) lfirst(cell))->expr[side]);
	foreach(cell, candidate->clauses.inequalities)
		operands = lappend(
			operands, ((Inequality *) lfirst(cell))->comparands[side].expr);
	return !expression_is_infallible((Node *) operands) ||
		   rows_may_fail(candidate->root, candidate->rel[side]->relids);
}
