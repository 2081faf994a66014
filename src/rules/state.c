/*
 * state.c
 *	  What a statement can change under its own expressions; see state.h.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/plan_walk.h"
#include "rules/effects.h"
#include "rules/state.h"

typedef struct StateWalk
{
	PlanWalk walk;
	List *rtable; /* NIL before setrefs.c, when a plan's tables are unknown */
	StateUse use;
} StateWalk;

static int
changed_by_volatile(Oid function)
{
	switch (function)
	{
		case F_CLOCK_TIMESTAMP:
		case F_GEN_RANDOM_UUID:
		case F_TIMEOFDAY:
			return 0;
		case F_NEXTVAL:
			return STATE_SEQUENCES;
		default:
			/* Only other volatile functions can see the state of random(). */
			return function < FirstGenbkiObjectId &&
						   strcmp(get_func_name(function), "random") == 0
					   ? 0
					   : STATE_ALL;
	}
}

static bool
note_function(Oid function, void *context)
{
	StateUse *use = context;
	char volatility = func_volatile(function);

	use->calls_set_config |= function == F_SET_CONFIG;
	if (volatility == PROVOLATILE_VOLATILE)
		use->changes |= changed_by_volatile(function);
	else if (function == F_CURRENT_SETTING_TEXT ||
			 function == F_CURRENT_SETTING_TEXT_BOOL)
		use->reads |= STATE_SETTINGS | STATE_VARIABLES;
	else if (volatility == PROVOLATILE_STABLE)
		use->reads |=
			function < FirstGenbkiObjectId ? STATE_SETTINGS : STATE_ALL;
	return false;
}

/* A write may run triggers and checks, or reach a server or a partition. */
static int
changed_by_writing(const RangeTblEntry *target)
{
	Relation table;
	const TriggerDesc *triggers;
	const TupleConstr *checks;
	bool runs_code;

	if (target->relkind != RELKIND_RELATION || target->inh)
		return STATE_ALL;
	table = table_open(target->relid, AccessShareLock);
	triggers = table->trigdesc;
	runs_code = triggers != NULL && (triggers->trig_insert_before_row ||
									 triggers->trig_update_before_row ||
									 triggers->trig_delete_before_row);

	checks = RelationGetDescr(table)->constr;
	for (int c = 0; checks != NULL && c < checks->num_check; c++)
		runs_code |=
			expression_is_volatile(stringToNode(checks->check[c].ccbin), NIL);
	table_close(table, AccessShareLock);
	return runs_code ? STATE_ALL : 0;
}

static void
note_query(const Query *query, StateUse *use)
{
	ListCell *cell;

	foreach(cell, query->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->relkind == RELKIND_SEQUENCE)
			use->reads |= STATE_SEQUENCES;
		else if (entry->relkind == RELKIND_FOREIGN_TABLE)
			use->reads |= STATE_ALL;
		if (foreach_current_index(cell) + 1 == query->resultRelation)
			use->changes |= changed_by_writing(entry);
	}
}

static bool
note_step(Node *step, PlanWalk *walk)
{
	StateUse *use = &((StateWalk *) walk)->use;

	if (IsA(step, NextValueExpr))
		use->changes |= STATE_SEQUENCES;
	/* Some output functions obey a setting, though marked immutable. */
	else if (IsA(step, SQLValueFunction) || IsA(step, XmlExpr) ||
			 IsA(step, CoerceViaIO))
		use->reads |= STATE_SETTINGS;
	else if (IsA(step, Query))
		note_query((const Query *) step, use);
	return check_step_functions(step, note_function, use);
}

static bool
note_plan(const Plan *plan, PlanWalk *walk)
{
	StateWalk *self = (StateWalk *) walk;
	ListCell *cell;

	if (IsA(plan, ForeignScan) ||
		(IsA(plan, CustomScan) && plan_kind(plan) == NODE_NOT_OURS))
		self->use.reads |= STATE_ALL;
	else if ((IsA(plan, SeqScan) || IsA(plan, TidScan)) &&
			 (self->rtable == NIL ||
			  rt_fetch(((const Scan *) plan)->scanrelid, self->rtable)
					  ->relkind == RELKIND_SEQUENCE))
		self->use.reads |= STATE_SEQUENCES;
	else if (IsA(plan, ModifyTable) && self->rtable == NIL)
		self->use.changes |= STATE_ALL;
	else if (IsA(plan, ModifyTable))
		foreach(cell, ((const ModifyTable *) plan)->resultRelations)
			self->use.changes |= ((const ModifyTable *) plan)->rootRelation > 0
									 ? STATE_ALL
									 : changed_by_writing(rt_fetch(
										   lfirst_int(cell), self->rtable));
	return false;
}

/*
 * The state that evaluating an expression reads and changes.  It may also be a
 * RestrictInfo, a Query or a list.
 */
StateUse
expression_state_use(const void *expression, List *subplans)
{
	StateWalk self = {{subplans, note_plan, note_step}};

	walk_expression(expression, &self.walk);
	return self.use;
}

/* The state that a part of a finished statement reads and changes. */
StateUse
plan_state_use(const Plan *plan, const PlannedStmt *statement)
{
	StateWalk self = {{statement->subplans, note_plan, note_step},
					  statement->rtable};

	walk_plan(plan, &self.walk);
	return self.use;
}

/* May the plan change something after it has returned its first row? */
bool
plan_changes_state_between_rows(const Plan *plan, const PlannedStmt *statement)
{
	StateWalk self = {{statement->subplans, note_plan, note_step},
					  statement->rtable};
	List *children = plan_children(plan);

	check_stack_depth();
	if (IsA(plan, CteScan))
		return plan_state_use(plan, statement).changes != 0;

	/* A function in FROM is run to its end for the first row. */
	walk_expression(IsA(plan, FunctionScan)
						? list_make2(plan->qual, plan->targetlist)
						: plan_expressions(plan),
					&self.walk);
	for (int n = 0; n < list_length(children) && self.use.changes == 0; n++)
		if (plan_reading(plan, n) != READS_FIRST &&
			plan_changes_state_between_rows(list_nth(children, n), statement))
			return true;
	return self.use.changes != 0;
}
