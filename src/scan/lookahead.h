/*
 * lookahead.h
 *	  Bringing a scan's next page into the processor's cache.
 */
#ifndef HASHREL_LOOKAHEAD_H
#define HASHREL_LOOKAHEAD_H

#include "storage/buf.h"

#include "compat.h"

#define CACHE_LINE_BYTES 64

/*
 * The part of the next page that has not been asked for yet.  It is only a
 * hint, so all scans of a process can share it.
 */
typedef struct Lookahead
{
	const char *next;
	const char *end;
} Lookahead;

extern Lookahead lookahead;

extern void lookahead_aim(Buffer current);

/*
 * Called wherever a row takes some work.  Requests must be spread thinly: the
 * processor has room for few, and a burst of them stalls it like loads would.
 */
static inline void
lookahead_step(void)
{
	const char *next = lookahead.next;

	if (next == lookahead.end)
		return;
	prefetch(next);
	prefetch(next + CACHE_LINE_BYTES);
	lookahead.next = next + CACHE_LINE_BYTES + CACHE_LINE_BYTES;
}

/* For the i'th turn of a loop in which a row takes very little work. */
static inline void
lookahead_light_step(int i)
{
	if (i % 8 == 0)
		lookahead_step();
}

static inline void
lookahead_burst(int steps)
{
	for (int i = 0; i < steps; i++)
		lookahead_step();
}

#endif
