/*
 * edit.h
 *	  Changing a plan that core has finished.
 */
#ifndef HASHREL_EDIT_H
#define HASHREL_EDIT_H

#include "rules/hidden_rows.h"

/* In multiples of cpu_operator_cost: setting up a node would be noticed. */
#define TRIVIAL_STATEMENT_OPS 20000

typedef struct PlanEdit
{
	PlannedStmt *statement;
	List *references;	/* every SubPlan in it; a subplan may have several */
	List *callers;		/* the node that has each of the references */
	Bitmapset *varying; /* the parameters that are set for each outer row */
	Hiding hiding;
	int plan_id; /* of the subplan that is being visited, or zero */
	int last_node_id;
	int first_added_param;
	int nconsidered;
	int changes; /* the state that the statement changes, once that is known */
	bool knows_changes;
} PlanEdit;

extern PlanEdit edit_begin(PlannedStmt *statement, const Query *query);
extern bool edit_may_consider(PlanEdit *edit);
extern bool must_repeat_expression(PlanEdit *edit, const void *expression);
extern bool must_repeat_plan(PlanEdit *edit, const Plan *plan);
extern Plan **edit_subplan_place(const PlanEdit *edit, int plan_id);
extern int edit_new_node_id(PlanEdit *edit);
extern void edit_insert(PlanEdit *edit, Plan *node, Plan **place);
extern CustomScan *edit_cover(PlanEdit *edit, Plan **place);
extern void edit_replace(Plan **place);
extern List *column_references(List *targetlist, int varno);
extern Param *make_exec_param(int id, const Node *value);
extern Param *edit_add_param(PlanEdit *edit, const Node *value);
extern Param *edit_pass_to_inner(PlanEdit *edit, NestLoop *loop, Var *column);
extern void edit_pass_operands(SubPlan *subplan, List *equalities, List *probes,
							   Param *wanted);

#ifdef USE_ASSERT_CHECKING
extern void check_edited_plan(const PlanEdit *edit);
#else
#define check_edited_plan(edit) ((void) 0)
#endif

#endif
