/*
 * portals.h
 *	  Statements whose rows may be named in WHERE CURRENT OF.
 */
#ifndef HASHREL_PORTALS_H
#define HASHREL_PORTALS_H

#include "executor/execdesc.h"
#include "nodes/pathnodes.h"

/* What portals.c knows of the statement that is being planned. */
typedef struct PortalUse
{
	bool for_cursor;
	bool may_scroll;
	bool is_custom;	  /* planned for the values of its parameters */
	Query *unplanned; /* a copy, if we might hide its scan */
	bool hides_scan;  /* a node of ours may hide the statement's scan */
} PortalUse;

extern PortalUse portal_use;

extern void portal_use_begin(const Query *query, int options,
							 ParamListInfo parameters);
extern bool may_hide_scan(const PlannerInfo *root);
extern void portal_use_end(PlannedStmt *statement);
extern void replan_for_named_portal(QueryDesc *query);

#endif
