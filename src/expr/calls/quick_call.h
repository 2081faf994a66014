/*
 * quick_call.h
 *	  Quicker ways to the result of a function, wherever we have it called.
 *
 * A call's FmgrInfo is replaced by one that leads to a function of ours.  That
 * is called exactly where the original would have been, by a kernel or by
 * core's interpreter, and calls the original for any arguments that it cannot
 * do.  So it needs no rule about errors.
 */
#ifndef HASHREL_QUICK_CALL_H
#define HASHREL_QUICK_CALL_H

#include "fmgr.h"
#include "nodes/execnodes.h"

typedef struct Memo Memo;

typedef struct QuickCall
{
	FmgrInfo info;
	PGFunction original;
	Memo *memo;	 /* or NULL */
	void *state; /* the shortcut's own */
} QuickCall;

/* quick_call.c */
extern void speed_up_call(FunctionCallInfo call, const List *args);
extern void speed_up_calls(ExprState *state);

/* memo.c */
extern Memo *memo_create(const FmgrInfo *function, const List *args);
extern Datum call_through_memo(PG_FUNCTION_ARGS);

/* These return NULL if they have no shortcut for the function. */
extern PGFunction find_string_shortcut(Oid function, Oid collation,
									   const List *args);
extern PGFunction find_jsonb_shortcut(Oid function);

static inline QuickCall *
quick_call_of(FunctionCallInfo call)
{
	return (QuickCall *) call->flinfo;
}

/* What a shortcut does with arguments that it has no quick way for. */
static inline Datum
call_original(FunctionCallInfo call)
{
	return quick_call_of(call)->memo != NULL
			   ? call_through_memo(call)
			   : quick_call_of(call)->original(call);
}

#endif
