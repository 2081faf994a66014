/*
 * pieces.h
 *	  Cutting a spilled join into joins that fit in memory.
 */
#ifndef HASHREL_PIECES_H
#define HASHREL_PIECES_H

#include "join/broadcast.h"

typedef struct Pieces Pieces;

/* Build rows, and all stream rows that could match them. */
typedef struct Piece
{
	const RelationView *view;
	Source *stream;
	bool is_last; /* these stream rows meet no more build rows after this */
} Piece;

extern Pieces *pieces_begin(Broadcast *broadcast);
extern bool pieces_next(Pieces *pieces, Piece *piece);
extern void pieces_recall_matches(Pieces *pieces, bool *matched, int count);
extern void pieces_remember_matches(Pieces *pieces, const bool *matched,
									int count);
extern void pieces_end(Pieces *pieces);

#endif
