/*
 * spec.h
 *	  Which windows we can compute, and how.
 */
#ifndef HASHREL_WINDOW_SPEC_H
#define HASHREL_WINDOW_SPEC_H

#include "nodes/plannodes.h"

/* What marks one end of a frame. */
typedef enum EdgeKind
{
	EDGE_PARTITION,
	EDGE_PEERS,
	EDGE_ROW /* the current one, moved by an offset */
} EdgeKind;

typedef struct Edge
{
	EdgeKind kind;
	int64 offset;
} Edge;

typedef enum FunctionKind
{
	WINDOW_ROW_NUMBER,
	WINDOW_RANK,
	WINDOW_DENSE_RANK,
	WINDOW_PERCENT_RANK,
	WINDOW_CUME_DIST,
	WINDOW_NTILE,
	WINDOW_NEIGHBOR,  /* lag() and lead() */
	WINDOW_NTH_VALUE, /* first_value() too */
	WINDOW_LAST_VALUE,
	WINDOW_AGGREGATE
} FunctionKind;

#define kind_takes_value(kind) \
	((kind) >= WINDOW_NEIGHBOR && (kind) < WINDOW_AGGREGATE)

typedef struct WindowCall
{
	const WindowFunc *function;
	FunctionKind kind;
	int64 number; /* of tiles, or of rows from the current one or the frame's
					 first */
} WindowCall;

/* A sliding frame has at most this many rows. */
#define MAX_SLIDING_ROWS 512

typedef struct WindowSpec
{
	Edge start;
	Edge end;
	int ncalls;
	WindowCall *calls;
	bool has_aggregates;
	bool may_fail; /* in an aggregate or its argument */
	bool argument_may_fail;

	/* How much besides the current row the calls need to know. */
	bool needs_peers;
	bool needs_peers_end;
	int64 rows_ahead; /* PG_INT64_MAX for all of the partition */
	int64 rows_behind;
} WindowSpec;

/* Why a window is left to core. */
typedef enum WindowObstacle
{
	WINDOW_IS_FIT,
	WINDOW_HAS_FRAME,
	WINDOW_HAS_FUNCTION,
	WINDOW_HAS_ARGUMENT
} WindowObstacle;

extern WindowObstacle window_examine(const WindowAgg *window, List *functions,
									 WindowSpec *spec);
extern Aggref *window_call_as_aggregate(const WindowFunc *function);
extern bool window_calls_heed_row_order(const List *functions);

#endif
