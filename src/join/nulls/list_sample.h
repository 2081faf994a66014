/*
 * list_sample.h
 *	  NOT IN on several keys: settling rows by a scan of part of the list.
 */
#ifndef HASHREL_LIST_SAMPLE_H
#define HASHREL_LIST_SAMPLE_H

#include "join/joiner.h"
#include "join/nulls/masked.h"

typedef enum Judgement
{
	JUDGED_PASSES,
	JUDGED_EXCLUDED,
	JUDGED_UNKNOWN
} Judgement;

typedef struct ListSample ListSample;

extern ListSample *list_sample_create(const JoinSpec *spec, Joiner *exact,
									  int npatterns, Size memory_limit);
extern void list_sample_judge(ListSample *sample, Source *stream,
							  const RowIndex *rows, int count,
							  Judgement *judgements);
extern void list_sample_free(ListSample *sample);

#endif
