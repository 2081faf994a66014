/*
 * join_kind.h
 *	  The two sides of a join, the kinds of join, and what each kind emits.
 */
#ifndef HASHREL_JOIN_KIND_H
#define HASHREL_JOIN_KIND_H

typedef enum Side
{
	STREAM,
	BUILD
} Side;

#define NUM_SIDES 2

/* "Left" is the stream side and "right" the build side. */
typedef enum JoinKind
{
	KIND_INNER,
	KIND_LEFT,
	KIND_RIGHT,
	KIND_FULL,
	KIND_SEMI,
	KIND_ANTI,
	KIND_RIGHT_SEMI,
	KIND_RIGHT_ANTI,
	KIND_NULL_AWARE_ANTI
} JoinKind;

/* Is a row of this side emitted when it has no match? */
static inline bool
kind_keeps_unmatched(JoinKind kind, Side side)
{
	if (side == BUILD)
		return kind == KIND_RIGHT || kind == KIND_FULL ||
			   kind == KIND_RIGHT_ANTI;
	return kind == KIND_LEFT || kind == KIND_FULL || kind == KIND_ANTI ||
		   kind == KIND_NULL_AWARE_ANTI;
}

/* Is a stream row settled by its first match? */
static inline bool
kind_settles_stream_rows(JoinKind kind)
{
	return kind == KIND_SEMI || kind == KIND_ANTI ||
		   kind == KIND_NULL_AWARE_ANTI;
}

/* Is a build row settled by its first match? */
static inline bool
kind_settles_build_rows(JoinKind kind)
{
	return kind == KIND_RIGHT_SEMI || kind == KIND_RIGHT_ANTI;
}

static inline bool
kind_tracks_build_matches(JoinKind kind)
{
	return kind_keeps_unmatched(kind, BUILD) || kind == KIND_RIGHT_SEMI;
}

static inline bool
kind_is_anti(JoinKind kind)
{
	return kind == KIND_ANTI || kind == KIND_RIGHT_ANTI ||
		   kind == KIND_NULL_AWARE_ANTI;
}

#endif
