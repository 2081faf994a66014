/*
 * pipeline_member.h
 *	  Which children of our nodes pass their rows on in batches.
 */
#ifndef HASHREL_PIPELINE_MEMBER_H
#define HASHREL_PIPELINE_MEMBER_H

#include "nodes/plannodes.h"

/* The kinds of plan node, as far as a pipeline cares. */
typedef enum MemberKind
{
	MEMBER_NONE, /* it is called for each row */
	MEMBER_HEAP_SCAN,
	MEMBER_APPEND,
	MEMBER_OURS
} MemberKind;

extern MemberKind pipeline_member_kind(NodeTag plan_type, bool is_ours,
									   List *outputs);
extern const Plan *projected_input(const Plan *plan);

#endif
