/*
 * exclusion.h
 *	  Leaving chosen statements to core, by their query ids.
 */
#ifndef HASHREL_EXCLUSION_H
#define HASHREL_EXCLUSION_H

#include "nodes/parsenodes.h"

extern void exclusion_define_setting(void);
extern bool statement_is_excluded(const Query *query);
extern bool query_is_excluded(const Query *query);
extern int count_exclusions(void);

#endif
