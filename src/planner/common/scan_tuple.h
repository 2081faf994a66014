/*
 * scan_tuple.h
 *	  Listing the columns of a custom node that reads other nodes.
 */
#ifndef HASHREL_SCAN_TUPLE_H
#define HASHREL_SCAN_TUPLE_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

extern Expr *find_listed_column(List *columns, const Expr *wanted);
extern Node *refer_to_columns(Node *node, void *columns);
extern List *make_scan_targetlist(List *columns);
extern bool has_anonymous_record(const PathTarget *target);
extern CustomScan *make_cover_plan(List *targetlist, Plan *left, Plan *right);

#endif
