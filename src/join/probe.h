/*
 * probe.h
 *	  Joining batches of stream rows to one relation.
 */
#ifndef HASHREL_PROBE_H
#define HASHREL_PROBE_H

#include "filter/sieve.h"
#include "join/matches.h"
#include "join/spec.h"

typedef struct Probe
{
	const JoinSpec *spec;
	Sieve *residual; /* reads the output batch; NULL if there is none */
	int max_pairs;	 /* to be tested at once */
	Vector *keys;	 /* of the stream batch */
	const char *absent_fields; /* read in place of a missing build row */

	/* Set by probe_attach(). */
	const RelationView *view;
	Source *stream;
	bool emits_unmatched;
	bool tests_pairs;
	bool fetches_rows;
	Matches matches;	 /* of build rows, if the kind of join tracks them */
	ChunkCursor keyless; /* build rows that are yet to be emitted */

	/* The stream batch. */
	int nstream;
	bool stream_matched[BATCH_ROWS];
	uint64 (*words)[BATCH_ROWS]; /* ComparandWords, if there are inequalities */
	Candidates candidates;
	int ncandidates;
	int next_candidate;
	bool owes_unmatched;

	/* The output batch.  Rows from "npaired" on have no build row. */
	int count;
	int npaired;
	bool stream_is_absent;
	RowIndex *stream_rows; /* these two may point into "candidates" */
	uint32 *row_numbers;
	const char *fields[BATCH_ROWS];
	RowIndex paired_rows[BATCH_ROWS];
	uint32 paired_numbers[BATCH_ROWS];
} Probe;

extern void probe_init(Probe *probe, const JoinSpec *spec,
					   const RecordLayout *layout);
extern void probe_attach(Probe *probe, const RelationView *view, Source *stream,
						 bool is_last, const Arena *arena,
						 SharedMatches *shared_matches);
extern void probe_detach(Probe *probe);

extern void probe_begin_batch(Probe *probe, int count, bool null_keys_match);
extern int probe_next(Probe *probe);
extern void probe_read(const Probe *probe, int column, const RowIndex *rows,
					   int count, Vector *result);

extern bool probe_is_saturated(Probe *probe);
extern int probe_next_unmatched_build(Probe *probe);

#endif
