/*
 * children.c
 *	  Making sources of a node's children.
 *
 * A child that is a heap scan, an Append or another of our nodes is not called
 * through ExecProcNode() but becomes part of its parent's pipeline.  It stays
 * in the plan, so its locks, parallel set-up and EXPLAIN lines are core's.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "executor/parallel.h"
#include "executor/row_nodes.h"
#include "plan/pipeline_member.h"
#include "rules/effects.h"
#include "rules/state.h"
#include "scan/scan.h"
#include "scan/stand_in.h"

static Source *source_of(BatchNode *reader, PlanState *node, List *expressions);

static Source *
source_of_append(BatchNode *reader, AppendState *node, List *expressions)
{
	Source **children = palloc(node->as_nplans * sizeof(Source *));

	for (int n = 0; n < node->as_nplans; n++)
		children[n] = source_of(reader, node->appendplans[n], expressions);
	return append_source_create(node, children);
}

static Source *
source_of_projection(BatchNode *reader, PlanState *node, List *expressions)
{
	const Plan *plan = node->plan;
	PlanState *input = IsA(node, SubqueryScanState)
						   ? ((SubqueryScanState *) node)->subplan
						   : outerPlanState(node);
	Source *rows = source_of(
		reader, input, list_make3(expressions, plan->targetlist, plan->qual));

	return stand_in_bypass(stand_in_create(node, rows, plan->qual, false),
						   plan->targetlist);
}

/*
 * When core rechecks a row that is to be written or locked, ExecScan() makes
 * each scan of that query level return one given row.  Scans in its subqueries
 * run as usual.
 */
static bool
is_substituted(PlanState *node)
{
	EState *estate = node->state;
	Index scanrelid;

	if (estate->es_epq_active == NULL ||
		(!IsA(node, SeqScanState) && !IsA(node, SubqueryScanState)))
		return false;
	scanrelid = ((Scan *) node->plan)->scanrelid;
	return ExecRelationIsTargetRelation(estate, scanrelid) ||
		   (estate->es_rowmarks != NULL &&
			estate->es_rowmarks[scanrelid - 1] != NULL);
}

/*
 * Would it show if the node were run ahead of the expressions that read its
 * rows?  They might see what it has changed for a later row, or fail and leave
 * more changed than core does.
 */
static bool
must_go_in_step(const PlanState *node, List *expressions)
{
	const PlannedStmt *statement = node->state->es_plannedstmt;

	return plan_changes_state_between_rows(node->plan, statement) &&
		   (expression_state_use(expressions, statement->subplans).reads != 0 ||
			expression_effects(expressions, statement->subplans, NULL) !=
				EFFECTS_NONE);
}

/*
 * Make a source of "node", inside the pipeline of "reader" if possible.
 * "expressions" will be evaluated on the node's rows.
 */
static Source *
source_of(BatchNode *reader, PlanState *node, List *expressions)
{
	Plan *plan = node->plan;
	Source *groups;

	check_stack_depth();
	if (is_substituted(node))
		return any_node_source_create(node, false);
	if (projected_input(plan) != NULL)
		return source_of_projection(reader, node, expressions);

	switch (pipeline_member_kind(nodeTag(plan), plan_node_type(plan) != NULL,
								 plan->targetlist))
	{
		case MEMBER_HEAP_SCAN:
			if (heap_source_can_read((ScanState *) node))
				return heap_source_create((ScanState *) node,
										  parallel_share_scan(reader, plan),
										  &reader->pages);
			break;
		case MEMBER_APPEND:
			if (((AppendState *) node)->as_nasyncplans == 0)
				return source_of_append(reader, (AppendState *) node,
										expressions);
			break;
		case MEMBER_OURS:
			/* Placeholders are computed only as a row is handed to core. */
			if (((BatchNode *) node)->placeholders == NIL)
				return stand_in_bypass(((BatchNode *) node)->rows,
									   plan->targetlist);
			break;
		case MEMBER_NONE:
			if (indexed_source_suits(node) &&
				!must_go_in_step(node, expressions))
				return indexed_source_create((ScanState *) node);
			if (cte_source_suits(node) &&
				!must_go_in_step(node, list_make3(expressions, plan->targetlist,
												  plan->qual)))
				return cte_source_create((CteScanState *) node);
			if ((groups = sorted_groups_source_create(node)) != NULL)
				return groups;
			break;
	}
	return any_node_source_create(node, must_go_in_step(node, expressions));
}

/*
 * The rows of a node below this one, with the columns of its target list.
 * Call this once for each child, or for a node below that, from begin().
 */
Source *
node_source_of(BatchNode *node, PlanState *below)
{
	Source *source = source_of(
		node, below, ((CustomScan *) node->css.ss.ps.plan)->custom_exprs);

	node->child_sources = lappend(node->child_sources, source);
	return source;
}

/* The same for the n'th child. */
Source *
node_child_source(BatchNode *node, int n)
{
	return node_source_of(node, node_child(node, n));
}

/* Make the n'th child, which "source" reads, start over. */
void
node_restart_child(BatchNode *node, int n, Source *source)
{
	PlanState *child = node_child(node, n);

	source_reset(source);

	/* A child with changed parameters is rescanned at its next fetch. */
	if (child->chgParam == NULL)
		ExecReScan(child);
}

/* The same for all children, whose sources must have been made in order. */
void
node_restart_children(BatchNode *node)
{
	for (int n = 0; n < list_length(node->children); n++)
		node_restart_child(node, n, list_nth(node->child_sources, n));
}

/*
 * Does the n'th child give the rows that it gave in its last run?  Call this in
 * a rescan.  In the recheck of a locked row, parameters of outer levels change
 * without showing in chgParam.
 */
bool
node_child_is_unchanged(const BatchNode *node, int n)
{
	const PlanState *child = node_child(node, n);

	return child->chgParam == NULL && (child->state->es_epq_active == NULL ||
									   bms_is_empty(child->plan->extParam));
}
