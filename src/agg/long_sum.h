/*
 * long_sum.h
 *	  A running total of numerics of any size.
 */
#ifndef HASHREL_LONG_SUM_H
#define HASHREL_LONG_SUM_H

extern Datum long_sum_add(Datum sum, Datum numeric, MemoryContext memory);
extern Datum long_sum_merge(Datum sum, Datum other, MemoryContext memory);
extern Datum long_sum_total(Datum sum, Datum numeric);

#endif
