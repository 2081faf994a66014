/*
 * naming.h
 *	  What to call a plan's join and its tables.
 */
#ifndef HASHREL_NAMING_H
#define HASHREL_NAMING_H

#include "inspect/plan_joins.h"
#include "inspect/verdicts.h"

extern const char *name_tables(const PlanJoin *join, const PlanJoins *all);
extern char *name_tables_sorted(const PlanJoin *join, const PlanJoins *all);
extern const char *name_join_type(const PlanJoin *join);
extern const char *name_method(const PlanJoin *join);
extern const char *name_relations(const Aggregation *aggregation);

#endif
