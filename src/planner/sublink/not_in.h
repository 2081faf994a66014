/*
 * not_in.h
 *	  Turning NOT IN into a join.
 */
#ifndef HASHREL_NOT_IN_H
#define HASHREL_NOT_IN_H

#include "nodes/parsenodes.h"

/* The conditions of a statement that could be rewritten, by their numbers. */
typedef struct NotInSurvey
{
	int count;
	Bitmapset *guarding;  /* may keep another condition from failing */
	Bitmapset *rescanned; /* tested again and again against the same list */
} NotInSurvey;

/* not_in_choice.c */
extern void not_in_install_hook(void);

/* not_in_rewrite.c */
extern NotInSurvey not_in_survey(Query *query);
extern void not_in_rewrite(Query *query, const Bitmapset *numbers);
extern int not_in_number(const Expr *clause);

#endif
