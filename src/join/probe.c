/*
 * probe.c
 *	  Joining batches of stream rows to one relation.
 *
 * A batch of stream rows is looked up at once.  Its candidates are then made
 * into pairs, a batch of pairs at a time; the pairs are tested where an equal
 * word is not proof enough; the survivors are marked as matches, and emitted
 * if the join type wants them.  Unmatched stream rows follow the last pairs.
 *
 * No row is formed here.  The output is a list of stream row positions and of
 * build rows, from which probe_read() fetches columns on request.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "join/probe.h"

/* Set up a zeroed Probe.  "layout" is that of the build side's records. */
void
probe_init(Probe *probe, const JoinSpec *spec, const RecordLayout *layout)
{
	probe->spec = spec;
	probe->max_pairs = BATCH_ROWS;
	probe->keys = palloc(spec->keys->count * sizeof(Vector));
	probe->absent_fields = palloc0(layout->fields_end);
	if (spec->comparands[STREAM] != NULL)
		probe->words = palloc(sizeof(ComparandWords));
}

/*
 * Prepare to join "stream" to a relation.  "is_last" is false if the stream's
 * rows will meet further build rows afterwards.  "arena" is backend memory, and
 * "shared_matches" is NULL unless other participants probe the same relation.
 */
void
probe_attach(Probe *probe, const RelationView *view, Source *stream,
			 bool is_last, const Arena *arena, SharedMatches *shared_matches)
{
	const JoinSpec *spec = probe->spec;
	bool verifies = view->relation.kind == RELATION_BYTES;

	Assert(probe->view == NULL && arena->dsa == NULL);
	probe->view = view;
	probe->stream = stream;
	probe->emits_unmatched =
		is_last && kind_keeps_unmatched(spec->kind, STREAM);
	probe->tests_pairs = verifies || spec->has_residual;
	probe->fetches_rows = verifies || !bms_is_empty(spec->input[BUILD].wanted);
	probe->keyless = (ChunkCursor){0};
	if (kind_tracks_build_matches(spec->kind))
		matches_begin(&probe->matches, view, arena, shared_matches);
}

/* Let go of the relation and its matches.  Harmless if none is attached. */
void
probe_detach(Probe *probe)
{
	matches_end(&probe->matches);
	probe->view = NULL;
}

/* Keep the candidates of stream rows that still need them. */
static void
drop_settled_candidates(Probe *probe)
{
	Candidates *candidates = &probe->candidates;
	bool grouped = probe->view->relation.grouped;
	int kept = 0;

	for (int i = 0; i < probe->ncandidates; i++)
	{
		RowIndex row = candidates->rows[i];
		bool has_more = !grouped || candidates->first[i] < candidates->end[i];

		candidates->rows[kept] = row;
		candidates->first[kept] = candidates->first[i];
		candidates->end[kept] = candidates->end[i];
		kept += has_more & !probe->stream_matched[row];
	}
	probe->ncandidates = kept;
}

/*
 * Look up the stream's current batch.  stream_matched[] must say which of its
 * rows have been matched already.
 */
void
probe_begin_batch(Probe *probe, int count, bool null_keys_match)
{
	const JoinSpec *spec = probe->spec;

	Assert(count > 0 && count <= BATCH_ROWS);
	probe->nstream = count;
	probe->ncandidates = probe->next_candidate = 0;
	probe->owes_unmatched = probe->emits_unmatched;
	probe->stream_is_absent = false;
	if (probe->view->relation.nrows == 0)
		return;

	source_read_columns(probe->stream, spec->input[STREAM].key_columns,
						spec->keys->count, all_rows, count, probe->keys);
	probe->ncandidates =
		relation_lookup(probe->view, probe->keys, count, &probe->candidates);
	if (probe->view->order != NULL && probe->ncandidates > 0)
	{
		comparands_read(spec->comparands[STREAM], probe->stream, count,
						probe->words);
		probe->ncandidates = relation_narrow(
			probe->view, probe->words, &probe->candidates, probe->ncandidates);
	}
	if (null_keys_match && probe->keys[0].has_nulls)
		for (int row = 0; row < count; row++)
			probe->stream_matched[row] |= probe->keys[0].isnull[row];
	if (spec->kind == KIND_SEMI &&
		memchr(probe->stream_matched, true, count) != NULL)
		drop_settled_candidates(probe);
}

/*
 * The first of a candidate's rows, from "from" on, that no inequality rules
 * out.
 */
static inline uint32
next_possible(const Probe *probe, int i, uint32 from)
{
	if (probe->view->tree_height == 0)
		return from;
	return relation_skip(probe->view, from, probe->candidates.end[i],
						 probe->words[1][probe->candidates.rows[i]]);
}

/* With one row a key, the candidates are the pairs. */
static int
pair_unique(Probe *probe)
{
	probe->stream_rows = probe->candidates.rows;
	probe->row_numbers = probe->candidates.first;
	probe->next_candidate = probe->ncandidates;
	return probe->ncandidates;
}

/* Where the first match settles a row, try one candidate of each. */
static int
pair_one_each(Probe *probe)
{
	Candidates *candidates = &probe->candidates;

	drop_settled_candidates(probe);
	for (int i = 0; i < probe->ncandidates; i++)
	{
		probe->paired_rows[i] = candidates->rows[i];
		probe->paired_numbers[i] = candidates->first[i];
		candidates->first[i] =
			next_possible(probe, i, candidates->first[i] + 1);
	}
	return probe->ncandidates;
}

static int
pair_all(Probe *probe)
{
	Candidates *candidates = &probe->candidates;
	const int max_pairs = probe->max_pairs;
	int i = probe->next_candidate;
	int count = 0;

	for (; i < probe->ncandidates; i++)
	{
		RowIndex row = candidates->rows[i];
		uint32 first = candidates->first[i];
		uint32 left = candidates->end[i] - first;
		int taken = Min(left, (uint32) (max_pairs - count));

		for (int j = 0; j < taken; j++)
		{
			probe->paired_rows[count + j] = row;
			probe->paired_numbers[count + j] = first + j;
		}
		count += taken;
		if ((uint32) taken < left)
		{
			candidates->first[i] += taken;
			break;
		}
	}
	probe->next_candidate = i;
	return count;
}

/* As pair_all(), where other rows lie between those of a candidate. */
static int
pair_scattered(Probe *probe)
{
	Candidates *candidates = &probe->candidates;
	int count = 0;

	while (probe->next_candidate < probe->ncandidates &&
		   count < probe->max_pairs)
	{
		int i = probe->next_candidate;

		probe->paired_rows[count] = candidates->rows[i];
		probe->paired_numbers[count++] = candidates->first[i];
		candidates->first[i] =
			next_possible(probe, i, candidates->first[i] + 1);
		probe->next_candidate += candidates->first[i] == candidates->end[i];
	}
	return count;
}

/*
 * Where the first match settles a build row, pass over those that have one.
 * "once" ends the batch before a build row might come a second time.
 */
static int
pair_unmarked(Probe *probe, bool once)
{
	Candidates *candidates = &probe->candidates;
	bool grouped = probe->view->relation.grouped;
	uint64 paired[BITSET_WORDS(BATCH_ROWS)] = {0};
	int count = 0;

	while (probe->next_candidate < probe->ncandidates &&
		   count < probe->max_pairs)
	{
		int i = probe->next_candidate;
		uint32 end = grouped ? candidates->end[i] : candidates->first[i] + 1;
		uint32 number = end;

		/* Without tests, a key's rows are all marked, and in order. */
		if (probe->tests_pairs || !bitset_test(probe->matches.bits, end - 1))
			number = matches_find_unmatched(&probe->matches,
											candidates->first[i], end);
		if (number == end)
		{
			probe->next_candidate++;
			continue;
		}
		if ((candidates->first[i] = next_possible(probe, i, number)) != number)
		{
			CHECK_FOR_INTERRUPTS();
			continue;
		}
		if (once && bitset_test(paired, number % BATCH_ROWS))
			break;
		bitset_add(paired, number % BATCH_ROWS);
		probe->paired_rows[count] = candidates->rows[i];
		probe->paired_numbers[count++] = candidates->first[i]++;
		probe->next_candidate += !grouped;
	}
	return count;
}

static int
make_pairs(Probe *probe)
{
	JoinKind kind = probe->spec->kind;
	bool settles_build_rows = kind_settles_build_rows(kind);

	/* A test that can fail must not see a row that an earlier pair settles. */
	bool once = settles_build_rows && probe->residual != NULL &&
				sieve_effects(probe->residual) != EFFECTS_NONE;

	if (!probe->view->relation.grouped && !once)
		return pair_unique(probe);
	probe->stream_rows = probe->paired_rows;
	probe->row_numbers = probe->paired_numbers;
	if (kind_settles_stream_rows(kind))
		return pair_one_each(probe);
	if (settles_build_rows)
		return pair_unmarked(probe, once);
	return probe->view->tree_height > 0 ? pair_scattered(probe)
										: pair_all(probe);
}

/* Cut the output batch down to the ascending positions in "pairs". */
static void
keep_pairs(Probe *probe, const RowIndex *pairs, int count)
{
	Assert(count <= probe->count);
	if (count == probe->count)
		return;
	for (int i = 0; i < count; i++)
	{
		Assert(pairs[i] >= i && pairs[i] < probe->count);
		probe->stream_rows[i] = probe->stream_rows[pairs[i]];
		probe->row_numbers[i] = probe->row_numbers[pairs[i]];
		probe->fields[i] = probe->fields[pairs[i]];
	}
	probe->count = probe->npaired = count;
}

static void
verify_keys(Probe *probe)
{
	const RelationSpec *spec = probe->view->spec;

	for (int k = 0; k < spec->keys->count; k++)
	{
		RowIndex pairs[BATCH_ROWS];
		Vector build;

		memcpy(pairs, all_rows, probe->count * sizeof(RowIndex));
		records_read(spec->layout, spec->key_columns[k], probe->fields,
					 all_rows, probe->count, probe->view->relation.has_nulls,
					 &build);
		keep_pairs(probe, pairs,
				   key_select_equal(spec->keys, k, &probe->keys[k],
									probe->stream_rows, &build, pairs,
									probe->count));
	}
}

static void
apply_residual(Probe *probe)
{
	RowIndex pairs[BATCH_ROWS];
	int count = probe->count;

	memcpy(pairs, all_rows, count * sizeof(RowIndex));
	keep_pairs(probe, pairs, sieve_run(probe->residual, pairs, count));
}

/* Keep the pairs that are the first, in any participant, of their build row. */
static void
keep_first_matches(Probe *probe)
{
	RowIndex pairs[BATCH_ROWS];
	int count = 0;

	for (int i = 0; i < probe->count; i++)
		if (matches_claim(&probe->matches, probe->row_numbers[i]))
			pairs[count++] = i;
	keep_pairs(probe, pairs, count);
}

static void
mark_matches(Probe *probe)
{
	JoinKind kind = probe->spec->kind;
	const int count = probe->count;
	const RowIndex *rows = probe->stream_rows;
	const uint32 *numbers = probe->row_numbers;
	uint64 *build_matched = probe->matches.bits;

	if (kind_keeps_unmatched(kind, STREAM) || kind == KIND_SEMI)
		for (int i = 0; i < count; i++)
			probe->stream_matched[rows[i]] = true;
	if (kind_keeps_unmatched(kind, BUILD))
		for (int i = 0; i < count; i++)
			bitset_add(build_matched, numbers[i]);
	if (kind == KIND_RIGHT_SEMI)
		keep_first_matches(probe);
}

/*
 * Add the stream batch's unmatched rows to the output batch, if they are wanted
 * and sure to fit.  If they are not, they get a batch of their own later.
 */
static void
append_unmatched_stream(Probe *probe)
{
	RowIndex *rows = probe->stream_rows;
	const int nstream = probe->nstream;
	int count = probe->count;

	if (!probe->owes_unmatched ||
		(count > 0 && count + nstream > probe->max_pairs))
		return;
	for (int row = 0; row < nstream; row++)
	{
		rows[count] = row;
		count += !probe->stream_matched[row];
	}
	for (int i = probe->npaired; i < count && probe->fetches_rows; i++)
		probe->fields[i] = probe->absent_fields;
	probe->count = count;
	probe->owes_unmatched = false;
}

/* Make the next output batch.  Zero means that the stream batch is used up. */
int
probe_next(Probe *probe)
{
	while (probe->next_candidate < probe->ncandidates)
	{
		CHECK_FOR_INTERRUPTS();
		probe->count = probe->npaired = make_pairs(probe);
		if (probe->fetches_rows)
			relation_fetch(probe->view, probe->row_numbers, probe->count,
						   probe->fields);
		if (probe->view->relation.kind == RELATION_BYTES)
			verify_keys(probe);
		if (probe->residual != NULL)
			apply_residual(probe);
		mark_matches(probe);

		if (probe->count == 0 || kind_is_anti(probe->spec->kind))
			continue;
		if (probe->next_candidate == probe->ncandidates)
			append_unmatched_stream(probe);
		return probe->count;
	}

	probe->count = probe->npaired = 0;
	probe->stream_rows = probe->paired_rows;
	append_unmatched_stream(probe);
	return probe->count;
}

/* Read a column of the output batch, as SourceOps.read does. */
void
probe_read(const Probe *probe, int column, const RowIndex *rows, int count,
		   Vector *result)
{
	const int npaired = probe->npaired;
	int build_column = column - probe->spec->first_build_column;

	if (build_column < 0 ? probe->stream_is_absent : npaired == 0)
		vector_fill_nulls(result, count);
	else if (build_column < 0)
		source_pass_read(probe->stream, column, probe->stream_rows, rows, count,
						 result);
	else
	{
		records_read(probe->view->spec->layout, build_column, probe->fields,
					 rows, count, probe->view->relation.has_nulls, result);
		if (npaired == probe->count)
			return;
		result->has_nulls = true;
		for (int i = 0; i < count; i++)
			result->isnull[i] |= rows[i] >= npaired;
	}
}

/* Is it certain that no further stream row would make a difference? */
bool
probe_is_saturated(Probe *probe)
{
	const HashedRelation *relation = &probe->view->relation;

	if (!kind_settles_build_rows(probe->spec->kind))
		return false;
	if (relation->grouped)
		return matches_find_unmatched(&probe->matches, 0,
									  relation->row_limit) ==
			   relation->row_limit;

	/* Some row numbers may not be in use.  Count the bits, if that is quick. */
	return relation->row_limit <= 8 * BATCH_ROWS &&
		   pg_popcount((const char *) probe->matches.bits,
					   (int) BITSET_BYTES(relation->row_limit)) ==
			   relation->nrows;
}

/*
 * After the whole stream: make an output batch of unmatched build rows.  Zero
 * means that none are left for this participant.
 */
int
probe_next_unmatched_build(Probe *probe)
{
	const RelationView *view = probe->view;
	Matches *matches = &probe->matches;
	int count;

	for (;;)
	{
		count = relation_next_unmatched(view, matches->bits, &matches->position,
										matches->stretch_end, probe->fields);
		if (count == 0)
			count = chunk_cursor_next(&probe->keyless, view->spec->layout,
									  probe->fields);
		if (count > 0 || !matches_claim_stretch(matches))
			break;

		/* Whoever gets the last stretch also emits the keyless rows. */
		if (matches->stretch_end == view->relation.row_limit)
			probe->keyless = chunk_cursor(&view->relation.records[ROWS_KEYLESS],
										  view->arena);
	}
	probe->stream_is_absent = true;
	probe->count = probe->npaired = count;
	return count;
}
