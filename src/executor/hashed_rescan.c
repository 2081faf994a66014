/*
 * hashed_rescan.c
 *	  Hashing the rows of a plan that is searched again and again.
 *
 * The node sits on top of a plan that core reads from its start for each outer
 * row, only to find the few rows with some key: a scan in a correlated
 * subquery, the list of an IN, or the inner side of a nested loop.
 *
 * At first we only pass that plan's rows on, and count.  Once it has been read
 * so often that hashing it adds little to what was already spent, later scans
 * become searches (row_search.c).  So a few outer rows cost what they did, and
 * many cost linear time, whatever the planner expected.
 *
 * A subquery that aggregates what it finds in an index is linear already.
 * There we hash the results for all keys, if that is sure to be much less work
 * than the lookups that are still to come.
 */
#include "postgres.h"

#include "jit/jit.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "scan/census.h"
#include "storage/bufmgr.h"

#include "compat.h"
#include "executor/node.h"
#include "executor/row_search.h"
#include "executor/subquery.h"
#include "pg/page_visits.h"
#include "plan/registry.h"
#include "plan/subquery_desc.h"
#include "rules/demand.h"
#include "rules/isolation.h"

#define MIN_MEMORY_BYTES ((Size) 64 * 1024)

/* Later calls are taken to be like the first so many. */
#define CALLS_TO_JUDGE_BY 4

/* What starting core's plan takes, in visits to a page. */
#define CALL_WORK 2

/*
 * When to group the whole table.  Each figure is the work that searches would
 * save, as a multiple of the work of grouping.  We group once the calls so far
 * would have saved SAVED_REGARDLESS.  We also do once they would have saved
 * SAVED_SO_FAR, if the calls that are sure to come will save SAVED_IN_FUTURE.
 */
#define SAVED_REGARDLESS 8.0
#define SAVED_SO_FAR 0.125
#define SAVED_IN_FUTURE 2.0

typedef struct HashedRescan
{
	CustomScanState css;
	RescanDesc desc;
	PlanState *input; /* the child whose rows are hashed */
	RowSearch *search;
	ExprState *conditions;
	ProjectionInfo *projection;
	bool searching;
	uint64 call;	/* the executor call in which the node was last used */
	int sure_calls; /* -1 until it is known */

	/* What has been spent on core's plan since the input last changed. */
	int64 calls;
	int64 full_scans;
	int64 rows;		 /* returned by all scans but the current one */
	int64 most_rows; /* by any one earlier scan */
	int64 current_rows;

	/* If the input has the groups of all keys. */
	ExprState *having;
	ProjectionInfo *no_group;
	bool answered;
	double grouping_work;
	int64 pages_visited; /* by all calls but the current one */
	int64 most_pages;	 /* by any one earlier call */
	int64 current_pages;
} HashedRescan;

static ParamExecData *
wanted_flag(const HashedRescan *rescan)
{
	return &rescan->css.ss.ps.state
				->es_param_exec_vals[rescan->desc.wanted_param];
}

/* Puts the row where the node's expressions look for it. */
static TupleTableSlot *
next_match(HashedRescan *rescan)
{
	ExprContext *context = rescan->css.ss.ps.ps_ExprContext;

	do
		ResetExprContext(context);
	while ((context->ecxt_innertuple = row_search_next(rescan->search)) !=
			   NULL &&
		   !ExecQual(rescan->conditions, context));
	return context->ecxt_innertuple;
}

/* Like a plain aggregate, we give one row even for a key that has none. */
static TupleTableSlot *
only_group(HashedRescan *rescan)
{
	ExprContext *context = rescan->css.ss.ps.ps_ExprContext;

	if (rescan->answered)
		return NULL;
	rescan->answered = true;
	if (next_match(rescan) == NULL)
	{
		if (rescan->no_group == NULL)
			return NULL;
		context->ecxt_innertuple = ExecProject(rescan->no_group);
	}
	return ExecQual(rescan->having, context) ? context->ecxt_innertuple : NULL;
}

static pg_noinline TupleTableSlot *
search_next(HashedRescan *rescan)
{
	TupleTableSlot *slot = rescan->desc.mode == RESCAN_GROUPS
							   ? only_group(rescan)
							   : next_match(rescan);

	return slot == NULL || rescan->projection == NULL
			   ? slot
			   : ExecProject(rescan->projection);
}

static TupleTableSlot *
rescan_exec(CustomScanState *css)
{
	HashedRescan *rescan = (HashedRescan *) css;
	TupleTableSlot *slot;

	if (rescan->searching)
		return search_next(rescan);
	rescan->current_pages -= count_pages_visited();
	slot = ExecProcNode(outerPlanState(css));
	rescan->current_pages += count_pages_visited();
	if (TupIsNull(slot))
		rescan->full_scans++;
	else
		rescan->current_rows++;
	return slot;
}

static double
calls_to_come(HashedRescan *rescan)
{
	const RescanDesc *desc = &rescan->desc;

	if (rescan->sure_calls < 0)
		rescan->sure_calls =
			desc->sure_calls > 0 &&
					demand_on_node(rescan->css.ss.ps.state, desc->caller_id) ==
						DEMAND_ALL_ROWS
				? (int) (desc->sure_calls *
						 share_of_rows_left(rescan->css.ss.ps.state,
											desc->counted_table))
				: 0;
	return (double) (rescan->sure_calls - rescan->calls);
}

static bool
grouping_pays(HashedRescan *rescan)
{
	double calls = (double) rescan->calls;

	/* Leave out the costliest call: one key may have most of the rows. */
	double saved = (double) (rescan->pages_visited - rescan->most_pages) +
				   calls * (CALL_WORK - rescan->desc.groups.search_work);

	if (saved < rescan->grouping_work * SAVED_SO_FAR)
		return false;
	return saved >= rescan->grouping_work * SAVED_REGARDLESS ||
		   (calls >= CALLS_TO_JUDGE_BY &&
			saved / calls * calls_to_come(rescan) >=
				rescan->grouping_work * SAVED_IN_FUTURE);
}

static bool
is_time_to_group(HashedRescan *rescan)
{
	const GroupsDesc *groups = &rescan->desc.groups;
	const ScanState *scan;

	/* Reading the whole table would conflict with every write to it. */
	if (!grouping_pays(rescan) || reads_take_predicate_locks())
		return false;

	/* The table may have grown since a cached plan was made. */
	scan = linitial(castNode(CustomScanState, rescan->input)->custom_ps);
	rescan->grouping_work =
		(double) groups->grouping_work *
		Max(RelationGetNumberOfBlocks(scan->ss_currentRelation),
			(BlockNumber) groups->table_pages) /
		groups->table_pages;
	return grouping_pays(rescan);
}

static bool
is_time_to_hash(HashedRescan *rescan)
{
	const PlanState *node = &rescan->css.ss.ps;
	double length = (double) rescan->most_rows;

	/* The plan that rechecks a locked row sees only that row. */
	if (node->state->es_epq_active != NULL)
		return false;

	if (rescan->desc.mode == RESCAN_GROUPS)
		return is_time_to_group(rescan);

	/* A scan that tests the keys itself does not tell us how far it got. */
	if (rescan->desc.mode == RESCAN_SCAN)
		return rescan->full_scans >= rescan->desc.patience ||
			   (rescan->full_scans >= CALLS_TO_JUDGE_BY &&
				rescan->full_scans == rescan->calls &&
				calls_to_come(rescan) >= rescan->desc.patience);

	if (rescan->full_scans == 0)
		length = Max(length, node->plan->plan_rows);
	return rescan->rows > 0 &&
		   (double) rescan->rows >= length * rescan->desc.patience;
}

static void
start_afresh(HashedRescan *rescan)
{
	row_search_stop(rescan->search);
	rescan->searching = false;
	rescan->full_scans = rescan->rows = rescan->most_rows = 0;
	rescan->calls = rescan->pages_visited = rescan->most_pages = 0;
	if (rescan->desc.mode == RESCAN_LIST)
		wanted_flag(rescan)->value = BoolGetDatum(false);
}

/* Has the subplan computed the probe for this call?  If not, ask for it. */
static bool
claim_probe(HashedRescan *rescan)
{
	bool was_wanted = DatumGetBool(wanted_flag(rescan)->value);

	wanted_flag(rescan)->value = BoolGetDatum(true);
	return was_wanted;
}

static void
restart(PlanState *child)
{
	/* A child with changed parameters is rescanned at its next fetch. */
	if (child->chgParam == NULL)
		ExecReScan(child);
}

static void
rescan_rescan(CustomScanState *css)
{
	HashedRescan *rescan = (HashedRescan *) css;
	const Bitmapset *changed = css->ss.ps.chgParam;

	rescan->rows += rescan->current_rows;
	rescan->most_rows = Max(rescan->most_rows, rescan->current_rows);
	rescan->current_rows = 0;
	rescan->pages_visited += rescan->current_pages;
	rescan->most_pages = Max(rescan->most_pages, rescan->current_pages);
	rescan->current_pages = 0;
	rescan->answered = false;

	/* A copy of the SubPlan that the planner did not find passes no probe. */
	if (bms_overlap(changed, rescan->input->plan->allParam) ||
		(rescan->desc.mode == RESCAN_LIST &&
		 !bms_is_member(rescan->desc.probe_param, changed)) ||
		(rescan->desc.reads_state && rescan->call != current_call.number))
		start_afresh(rescan);
	rescan->call = current_call.number;

	if (!rescan->searching && is_time_to_hash(rescan) &&
		(rescan->desc.mode != RESCAN_LIST || claim_probe(rescan)))
	{
		restart(rescan->input);
		row_search_start(rescan->search, rescan->input);
		rescan->searching = true;
	}
	if (rescan->searching)
		row_search_begin(rescan->search);
	else
	{
		rescan->calls++;
		restart(outerPlanState(css));
	}
}

static void
rescan_begin(CustomScanState *css, EState *estate, int eflags)
{
	HashedRescan *rescan = (HashedRescan *) css;
	PlanState *node = &css->ss.ps;
	Plan *plan = node->plan;
	RescanDesc desc = rescan->desc = rescan_desc_load((CustomScan *) plan);
	Size memory_limit = get_hash_memory_limit() / desc.memory_share;
	int jit_flags = estate->es_jit_flags;

	Assert(!(eflags & (EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK)));

	rescan->sure_calls = -1;
	rescan->grouping_work = desc.groups.grouping_work;

	/* JIT compiles everything at once, and this part may never run. */
	estate->es_jit_flags = PGJIT_NONE;
	rescan->search =
		row_search_create(node, desc.alternatives, desc.shows_unknown,
						  Max(memory_limit, MIN_MEMORY_BYTES));
	if (innerPlan(plan) != NULL)
	{
		rescan->conditions = ExecInitQual(desc.conditions, node);
		rescan->projection =
			ExecBuildProjectionInfo(desc.projection, node->ps_ExprContext,
									node->ps_ResultTupleSlot, node, NULL);
		rescan->having = ExecInitQual(desc.groups.having, node);
		if (desc.groups.no_group != NIL)
			rescan->no_group = ExecBuildProjectionInfo(
				desc.groups.no_group, node->ps_ExprContext,
				ExecInitExtraTupleSlot(estate,
									   ExecTypeFromTL(desc.groups.no_group),
									   &TTSOpsVirtual),
				node, NULL);
		innerPlanState(node) = ExecInitNode(innerPlan(plan), estate, eflags);
	}
	else
	{
		/*
		 * Our parent no longer asks for rewinds, as it now passes parameters.
		 */
		eflags |= EXEC_FLAG_REWIND;
	}
	estate->es_jit_flags = jit_flags;

	outerPlanState(node) = ExecInitNode(outerPlan(plan), estate, eflags);
	rescan->input =
		innerPlan(plan) != NULL ? innerPlanState(node) : outerPlanState(node);

	/* We return the children's slots as well as our own. */
	node->resultopsset = true;
	node->resultopsfixed = false;
	node->ExecProcNode = (ExecProcNodeMtd) rescan_exec;
}

static void
rescan_end(CustomScanState *css)
{
	RowSearch *search = ((HashedRescan *) css)->search;
	RowSearchStats stats = row_search_stats(search);
	Counts counts = {0};

	counts.of[COUNTER_HASHED_SEARCHES] = (int64) stats.searches;
	count_spill(&counts, stats.disk_bytes);
	counters_add(&counts, false);
	row_search_stop(search);
	ExecEndNode(outerPlanState(css));
	ExecEndNode(innerPlanState(css));
}

static void
rescan_explain(CustomScanState *css, List *ancestors, ExplainState *es)
{
	const RowSearch *search = ((HashedRescan *) css)->search;
	RowSearchStats stats = row_search_stats(search);

	explain_expressions("Hash Key", row_search_keys(search), &css->ss.ps,
						ancestors, es);
	if (!es->analyze)
		return;
	explain_count("Hashed Searches", NULL, (double) stats.searches, es);
	explain_count("Hashed Rows", NULL, (double) stats.rows_hashed, es);
	explain_count("Peak Memory Usage", "kB",
				  (double) kilobytes(stats.peak_bytes), es);
	explain_count("Disk Usage", "kB", (double) kilobytes(stats.disk_bytes), es);
}

static const CustomExecMethods exec_methods = {
	.CustomName = "hashrel",
	.BeginCustomScan = rescan_begin,
	.ExecCustomScan = rescan_exec,
	.EndCustomScan = rescan_end,
	.ReScanCustomScan = rescan_rescan,
	.ExplainCustomScan = rescan_explain};

static Node *
create_state(CustomScan *plan)
{
	CustomScanState *css =
		(CustomScanState *) newNode(sizeof(HashedRescan), T_CustomScanState);

	css->methods = &exec_methods;
	return (Node *) css;
}

/* Call this once, when the library is loaded. */
void
hashed_rescan_register(void)
{
	registry_add(NODE_RESCAN, create_state);
}
