/*
 * code_memo.h
 *	  Testing a condition once for each different value of a column.
 */
#ifndef HASHREL_FILTER_CODE_MEMO_H
#define HASHREL_FILTER_CODE_MEMO_H

#include "filter/steps.h"

extern bool condition_gains_from_codes(const Expr *condition);
extern int select_by_codes(Step *step, Frame *frame, RowIndex *positions);

#endif
