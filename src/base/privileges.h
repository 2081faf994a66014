/*
 * privileges.h
 *	  The right to execute functions that our nodes stand in for.
 */
#ifndef HASHREL_PRIVILEGES_H
#define HASHREL_PRIVILEGES_H

#include "nodes/parsenodes.h"

extern void check_execute(Oid function, Oid role, ObjectType type);
extern void check_equality_permission(Oid function);
extern bool may_execute(Oid function);

#endif
