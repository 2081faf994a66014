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
 *
 * A scan with inequalities is searched in an ordered relation instead, if its
 * rows fit in memory (range_search.c).
 */
#include "postgres.h"

#include "jit/jit.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "storage/bufmgr.h"

#include "compat.h"
#include "executor/node.h"
#include "executor/range_search.h"
#include "executor/row_search.h"
#include "executor/subquery.h"
#include "pg/page_visits.h"
#include "plan/registry.h"
#include "plan/subquery_desc.h"
#include "rules/demand.h"
#include "rules/isolation.h"
#include "scan/census.h"

#define MIN_MEMORY_BYTES ((Size) 64 * 1024)

/* Later calls are taken to be like the first so many. */
#define CALLS_TO_JUDGE_BY 4

/* What starting core's plan takes, in visits to a page. */
#define CALL_WORK 2

/*
 * When to read a table in which core's plan searches an index.  Each figure is
 * the work that our searches would save, as a multiple of the work of reading.
 * We read once the calls so far would have saved SAVED_REGARDLESS.  We also do
 * once they would have saved SAVED_SO_FAR, if the calls that are sure to come
 * will save SAVED_IN_FUTURE.
 */
#define SAVED_REGARDLESS 8.0
#define SAVED_SO_FAR 0.125
#define SAVED_IN_FUTURE 2.0

/* What answers the current call. */
typedef enum Answering
{
	BY_CORE,
	BY_HASH,
	BY_RANGE_NOT_BEGUN,
	BY_RANGE
} Answering;

typedef struct HashedRescan
{
	CustomScanState css;
	RescanDesc desc;
	PlanState *input;	 /* the child whose rows are hashed */
	RowSearch *search;	 /* NULL without equalities */
	RangeSearch *ranges; /* NULL without inequalities */
	ExprState *conditions;
	ProjectionInfo *projection;
	bool is_hashed;
	bool is_ordered;
	bool cannot_order;
	Answering answering;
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

	/* If core's plan has an index. */
	double reading_work;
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
	TupleTableSlot *slot =
		rescan->answering == BY_RANGE		 ? range_search_next(rescan->ranges)
		: rescan->desc.mode == RESCAN_GROUPS ? only_group(rescan)
											 : next_match(rescan);

	return slot == NULL || rescan->projection == NULL
			   ? slot
			   : ExecProject(rescan->projection);
}

static void
restart(PlanState *child)
{
	/* A child with changed parameters is rescanned at its next fetch. */
	if (child->chgParam == NULL)
		ExecReScan(child);
}

static void
answer_by_core(HashedRescan *rescan)
{
	rescan->answering = BY_CORE;
	rescan->calls++;
	restart(outerPlanState(rescan));
}

static TupleTableSlot *
rescan_exec(CustomScanState *css)
{
	HashedRescan *rescan = (HashedRescan *) css;
	TupleTableSlot *slot;

	if (rescan->answering == BY_RANGE_NOT_BEGUN)
	{
		rescan->answering = BY_RANGE;
		if (!range_search_begin(rescan->ranges))
			answer_by_core(rescan);
	}
	if (rescan->answering != BY_CORE)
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
reading_pays(HashedRescan *rescan)
{
	double calls = (double) rescan->calls;

	/* Leave out the costliest call: one key may have most of the rows. */
	double saved = (double) (rescan->pages_visited - rescan->most_pages) +
				   calls * (CALL_WORK - rescan->desc.work.searching);

	if (saved < rescan->reading_work * SAVED_SO_FAR)
		return false;
	return saved >= rescan->reading_work * SAVED_REGARDLESS ||
		   (calls >= CALLS_TO_JUDGE_BY &&
			saved / calls * calls_to_come(rescan) >=
				rescan->reading_work * SAVED_IN_FUTURE);
}

static bool
is_time_to_leave_index(HashedRescan *rescan)
{
	const TableWork *work = &rescan->desc.work;
	const ScanState *scan = (const ScanState *) rescan->input;

	/* Reading the whole table would conflict with every write to it. */
	if (!reading_pays(rescan) || reads_take_predicate_locks())
		return false;

	/* The table may have grown since a cached plan was made. */
	if (rescan->desc.mode == RESCAN_GROUPS)
		scan = linitial(castNode(CustomScanState, rescan->input)->custom_ps);
	rescan->reading_work =
		(double) work->reading *
		Max(RelationGetNumberOfBlocks(scan->ss_currentRelation),
			(BlockNumber) work->pages) /
		work->pages;
	return reading_pays(rescan);
}

/* Has core's plan cost what "patience" full scans do? */
static bool
is_time_to_read(HashedRescan *rescan, int patience)
{
	const PlanState *node = &rescan->css.ss.ps;
	double length = (double) rescan->most_rows;

	/* The plan that rechecks a locked row sees only that row. */
	if (node->state->es_epq_active != NULL)
		return false;
	if (rescan->desc.work.reading > 0)
		return is_time_to_leave_index(rescan);

	/* A scan that tests the keys itself does not tell us how far it got. */
	if (innerPlanState(node) != NULL)
		return rescan->full_scans >= patience ||
			   (rescan->full_scans >= CALLS_TO_JUDGE_BY &&
				rescan->full_scans == rescan->calls &&
				calls_to_come(rescan) >= patience);

	if (rescan->full_scans == 0)
		length = Max(length, node->plan->plan_rows);
	return rescan->rows > 0 && (double) rescan->rows >= length * patience;
}

static void
stop_searches(HashedRescan *rescan)
{
	if (rescan->search != NULL)
		row_search_stop(rescan->search);
	if (rescan->ranges != NULL)
		range_search_stop(rescan->ranges);
	rescan->is_hashed = rescan->is_ordered = false;
}

static void
start_afresh(HashedRescan *rescan)
{
	stop_searches(rescan);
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
consider_reading(HashedRescan *rescan)
{
	if (rescan->ranges != NULL && !rescan->cannot_order)
	{
		if (!is_time_to_read(rescan, rescan->desc.range_patience))
			return;
		restart(rescan->input);
		rescan->is_ordered = range_search_start(rescan->ranges);
		rescan->cannot_order = !rescan->is_ordered;
	}
	else if (rescan->search != NULL &&
			 is_time_to_read(rescan, rescan->desc.patience) &&
			 (rescan->desc.mode != RESCAN_LIST || claim_probe(rescan)))
	{
		restart(rescan->input);
		row_search_start(rescan->search, rescan->input);
		rescan->is_hashed = true;
	}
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

	if (!rescan->is_hashed && !rescan->is_ordered)
		consider_reading(rescan);
	if (rescan->is_ordered)
		rescan->answering = BY_RANGE_NOT_BEGUN;
	else if (rescan->is_hashed)
	{
		rescan->answering = BY_HASH;
		row_search_begin(rescan->search);
	}
	else
		answer_by_core(rescan);
}

static void
rescan_begin(CustomScanState *css, EState *estate, int eflags)
{
	HashedRescan *rescan = (HashedRescan *) css;
	PlanState *node = &css->ss.ps;
	Plan *plan = node->plan;
	RescanDesc desc = rescan->desc = rescan_desc_load((CustomScan *) plan);
	Size memory_limit =
		Max(get_hash_memory_limit() / desc.memory_share, MIN_MEMORY_BYTES);
	int jit_flags = estate->es_jit_flags;

	Assert(!(eflags & (EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK)));

	rescan->sure_calls = -1;
	rescan->reading_work = desc.work.reading;

	/* JIT compiles everything at once, and this part may never run. */
	estate->es_jit_flags = PGJIT_NONE;
	if (desc.alternatives != NIL && desc.range.order != FOUND_NEAREST_FIRST)
		rescan->search = row_search_create(node, desc.alternatives,
										   desc.shows_unknown, memory_limit);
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
		if (desc.range.inequalities != NIL)
			rescan->ranges = range_search_create(
				node, &desc, rescan->conditions, memory_limit);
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

static RowSearchStats
collect_stats(const HashedRescan *rescan)
{
	RowSearchStats stats = rescan->search != NULL
							   ? row_search_stats(rescan->search)
							   : (RowSearchStats){0};

	if (rescan->ranges != NULL)
		range_search_add_stats(rescan->ranges, &stats);
	return stats;
}

static void
rescan_end(CustomScanState *css)
{
	RowSearchStats stats = collect_stats((HashedRescan *) css);
	Counts counts = {0};

	counts.of[COUNTER_HASHED_SEARCHES] = (int64) stats.searches;
	count_spill(&counts, stats.disk_bytes);
	counters_add(&counts, false);
	stop_searches((HashedRescan *) css);
	ExecEndNode(outerPlanState(css));
	ExecEndNode(innerPlanState(css));
}

static void
rescan_explain(CustomScanState *css, List *ancestors, ExplainState *es)
{
	const RescanDesc *desc = &((HashedRescan *) css)->desc;
	RowSearchStats stats = collect_stats((HashedRescan *) css);

	if (desc->alternatives != NIL)
		explain_expressions("Hash Key", row_operands(desc->alternatives),
							&css->ss.ps, ancestors, es);
	explain_inequalities(desc->range.inequalities, &css->ss.ps, ancestors, es);
	if (desc->range.nearest > 0)
		ExplainPropertyInteger("Nearest Rows", NULL, desc->range.nearest, es);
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
