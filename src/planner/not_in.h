/*
 * not_in.h
 *	  Turning NOT IN into a join.
 */
#ifndef HASHREL_NOT_IN_H
#define HASHREL_NOT_IN_H

#include "nodes/parsenodes.h"

/* not_in_choice.c */
extern void not_in_install_hook(void);

/* not_in_rewrite.c */
extern int not_in_count(Query *query);
extern void not_in_rewrite(Query *query, const Bitmapset *numbers);
extern int not_in_number(const Expr *clause);

#endif
