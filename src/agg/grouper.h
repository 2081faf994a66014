/*
 * grouper.h
 *	  Collecting any number of groups within a memory limit.
 */
#ifndef HASHREL_GROUPER_H
#define HASHREL_GROUPER_H

#include "agg/accumulator.h"
#include "agg/spec.h"
#include "store/bucket_writer.h"

typedef struct Grouper Grouper;

/* How a grouper can set rows aside, instead of groups. */
typedef struct RowSpill
{
	const Feed *input; /* whose rows those are */
	GroupBatch *rows;  /* their layout, and the source of ... */
	Feed *feed;		   /* ... this, which adds them later */
	double row_bytes;  /* about what core would write for each */
	bool is_required;  /* states must never be merged */
	bool is_fallback;  /* groups are narrow, unless their numerics are long */
} RowSpill;

extern Grouper *grouper_create(const AggSpec *spec, const GroupLayout *layout,
							   Size memory_limit, double expected_groups);
extern void grouper_spill_rows(Grouper *self, RowSpill spill);
extern int grouper_exchange_buckets(const Grouper *self, int nparticipants);

extern void grouper_start(Grouper *self, Exchange *exchange, dsa_area *dsa);
extern void grouper_add_rows(Grouper *self, Feed *feed, const RowIndex *rows,
							 int count);
extern void grouper_add_groups(Grouper *self, GroupBatch *groups);
extern void grouper_end_input(Grouper *self);

extern GroupBatch *grouper_next(Grouper *self);
extern ExprContext *grouper_memory(const Grouper *self);
extern void grouper_seal(Grouper *self, GroupBatch *groups);
extern bool grouper_rewind(Grouper *self);
extern void grouper_discard(Grouper *self);

#endif
