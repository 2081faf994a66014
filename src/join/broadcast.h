/*
 * broadcast.h
 *	  Building one relation for all participants.
 */
#ifndef HASHREL_BROADCAST_H
#define HASHREL_BROADCAST_H

#include "join/shared_build.h"

/* One participant's handle on a build. */
typedef struct Broadcast
{
	const JoinSpec *spec;
	RelationSpec relation_spec;
	const RecordLayout *layouts[NUM_SIDES];
	SharedBuild *own; /* used where nothing is shared */

	SharedBuild *shared; /* NULL unless attached */
	Arena relation_arena;
	Arena local_arena; /* backend memory, on the same budget */
	Buckets *buckets;
	Spool *collecting; /* while we read the build side */
	bool awaited;	   /* others will wait for broadcast_finish_probing() */
	bool has_left;
	bool left_last;
} Broadcast;

extern void broadcast_init(Broadcast *broadcast, const JoinSpec *spec);
extern bool broadcast_attach(Broadcast *broadcast, SharedBuild *shared,
							 dsa_area *dsa);
extern int broadcast_build(Broadcast *broadcast, int stream_rows_in_hand);
extern bool broadcast_is_nearly_full(const Broadcast *broadcast, int64 nrows);
extern bool broadcast_finish_probing(Broadcast *broadcast);
extern bool broadcast_leave(Broadcast *broadcast);
extern void broadcast_release(Broadcast *broadcast);

static inline bool
broadcast_is_shared(const Broadcast *broadcast)
{
	return broadcast->relation_arena.dsa != NULL;
}

/* A NULL in the list of a simple NOT IN lets no row through. */
static inline bool
broadcast_is_void(const Broadcast *broadcast)
{
	return is_simple_not_in(broadcast->spec->kind,
							broadcast->spec->keys->count) &&
		   ((volatile SharedBuild *) broadcast->shared)->saw_null_key;
}

#endif
