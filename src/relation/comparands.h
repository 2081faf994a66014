/*
 * comparands.h
 *	  Reducing one side's values in some inequalities to words.
 */
#ifndef HASHREL_RELATION_COMPARANDS_H
#define HASHREL_RELATION_COMPARANDS_H

#include "nodes/execnodes.h"

#include "batch/source.h"
#include "keys/inequality.h"

typedef struct Comparands Comparands;

/*
 * By inequality and row.  A pair can match only if no build word is greater
 * than the stream's.
 */
typedef uint64 ComparandWords[MAX_INEQUALITIES][BATCH_ROWS];

extern Comparands *comparands_create(PlanState *node, const List *inequalities,
									 Side side, int first_column);
extern int comparands_count(const Comparands *comparands);
extern bool comparands_have_doubts(const Comparands *comparands);
extern bool comparands_read(Comparands *comparands, Source *source, int count,
							ComparandWords words);

#endif
