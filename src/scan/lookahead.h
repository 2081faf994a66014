/*
 * lookahead.h
 *	  Bringing a scan's next pages into the processor's cache.
 */
#ifndef HASHREL_LOOKAHEAD_H
#define HASHREL_LOOKAHEAD_H

#include "storage/buf.h"

#include "compat.h"

#define CACHE_LINE_BYTES 64

/*
 * The part of a page that has not been asked for yet.  It is only a hint, so
 * all scans of a process can share it.
 */
typedef struct Lookahead
{
	const char *next;
	const char *end;
	bool is_behind; /* this is the very page that the scan will need next */
	bool has_more;	/* further pages are waiting for their turn */
} Lookahead;

extern Lookahead lookahead;

extern void lookahead_aim(Buffer buffer, int npages);
extern void lookahead_turn_page(void);

/*
 * Called wherever a row takes some work.  Requests must be spread thinly: the
 * processor has room for few, and a burst of them stalls it like loads would.
 */
static inline void
lookahead_step(void)
{
	const char *next = lookahead.next;

	if (unlikely(next == lookahead.end))
	{
		if (lookahead.has_more)
			lookahead_turn_page();
		return;
	}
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

/* For a loop that waits for memory itself. */
static inline void
lookahead_step_if_behind(void)
{
	if (lookahead.is_behind)
		lookahead_step();
}

/* Just before a wait for something else, as many as the processor can hold. */
static inline void
lookahead_burst(void)
{
	for (int i = 0; i < 12; i++)
		lookahead_step();
}

#endif
