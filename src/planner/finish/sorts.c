/*
 * sorts.c
 *	  Putting a BatchSort in the place of core's Sort.
 */
#include "postgres.h"

#include "base/settings.h"
#include "pg/node_traits.h"
#include "plan/pipeline_member.h"
#include "planner/common/input_cost.h"
#include "planner/common/portals.h"
#include "planner/common/sort_cost.h"
#include "planner/finish/batches.h"
#include "rules/effects.h"

static bool
keeps_few_rows(const SortDesc *desc)
{
	return desc->limit.npeer_keys > 0 && desc->limit.ngroup_keys == 0;
}

static bool
stores_little(const Plan *sort, const SortDesc *desc, Use use)
{
	return use.feeds_window ||
		   (desc->limit.ngroup_keys > 0 &&
			use.groups <= sort->plan_rows * SMALL_SHARE_KEPT);
}

static Outcome
check_sort(const Plan *sort, const SortDesc *desc, Use use)
{
	const Plan *input = sort->lefttree;
	bool is_batched =
		projected_input(input) != NULL ||
		pipeline_member_kind(nodeTag(input), plan_kind(input) < NUM_BATCH_KINDS,
							 input->targetlist) != MEMBER_NONE;
	Outcome outcome = sort_obstacle((SortInput){
		input->plan_rows, input->plan_width, list_length(input->targetlist),
		is_batched, keeps_few_rows(desc), stores_little(sort, desc, use)});

	if (outcome != OUTCOME_NONE)
		return outcome;
	if (!hashrel_force &&
		input_is_small(input->plan_rows, is_batched ? input->total_cost : 0))
		return OUTCOME_SMALL_INPUT;
	if (use.needs_marks || (use.is_on_top && portal_use.may_scroll))
		return OUTCOME_STEPS_BACK;
	if (use.bound.varies)
		return OUTCOME_VARYING_LIMIT;
	return use.ties_show ? OUTCOME_TIES_SHOW : OUTCOME_NONE;
}

/*
 * Rows that the threshold drops at the scan skip everything on their way.  Its
 * words are made without fetching or comparing anything.
 */
static bool
may_lend_threshold(const PlanEdit *edit, const Plan *sort, const SortDesc *desc)
{
	return keeps_few_rows(desc) && !desc->refuses_filters &&
		   order_class(&desc->keys[0]) <= ORDER_NUMERIC &&
		   plan_effects(sort->lefttree, edit->statement->subplans, NULL) ==
			   EFFECTS_NONE;
}

/* Replace a Sort, or complete a BatchSort that was made of a path. */
Outcome
replace_sort(PlanEdit *edit, Plan **place, Use use)
{
	const bool is_core = IsA(*place, Sort);
	SortDesc desc = is_core ? sort_desc_like((Sort *) *place)
							: *sort_desc_load((CustomScan *) *place);
	Outcome outcome;

	bound_to_limit(use.bound, &desc);
	if (is_core && (outcome = check_sort(*place, &desc, use)) != OUTCOME_NONE)
		return outcome;
	if (is_core)
	{
		edit_replace(place);
		desc.refuses_filters = edit->hiding != HIDES_NOTHING;
	}

	/* Under a limit, few rows are left for one participant to return. */
	if ((use.parent != NULL && IsA(use.parent, GatherMerge) &&
		 desc.sharing == SHARE_NOTHING) ||
		(desc.sharing == SHARE_GROUPS && desc.limit.npeer_keys > 0))
		desc.sharing = SHARE_RUNS;
	desc.lends_threshold = may_lend_threshold(edit, *place, &desc);
	sort_desc_store(&desc, (CustomScan *) *place);
	return OUTCOME_TAKEN;
}
