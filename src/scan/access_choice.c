/*
 * access_choice.c
 *	  Choosing between a sequential scan and index lookups.
 *
 * When a scan starts, the joins above it have built their relations, so the
 * number of keys is known.  If that does not settle the matter, a sample of the
 * keys is looked up in the index alone.  It shows how many index pages, rows
 * and table pages a key costs: keys that lie side by side are many times
 * cheaper than scattered ones.  Nothing is timed, so the choice is repeatable.
 *
 * All participants of a parallel scan must go the same way, so the first to
 * have made up its mind decides for all.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/bufmgr.h"

#include "pg/page_visits.h"
#include "rules/isolation.h"
#include "scan/access_choice.h"

/* Rough nanoseconds, for pages in shared buffers; see docs/performance.md. */
#define SCAN_PAGE_NS 500.0
#define SCAN_ROW_NS 7.0
#define CACHED_ROW_NS 2.5
#define KEY_NS 70.0
#define INDEX_PAGE_NS 200.0
#define FETCH_PAGE_NS 350.0
#define FETCH_ROW_NS 70.0

/* Rows often alternate between a few pages, which are quick to return to. */
#define RECENT_PAGES 61
#define RETURN_NS 120.0

/*
 * The extra cost of a page that is not in the processor's cache.  A scan
 * prefetches its pages, but a search waits for memory at each step.
 */
#define PROCESSOR_CACHE_PAGES (16.0 * 1024 * 1024 / BLCKSZ)
#define SCAN_MISS_NS 600.0
#define INDEX_MISS_NS 600.0
#define FETCH_MISS_NS 900.0

/*
 * The extra cost of a page that is not in shared buffers.  Only a scan reads
 * many in one call.
 */
#define SCAN_READ_NS 2000.0
#define FETCH_READ_NS 3000.0

/* Lookups that should cost less than this share of a scan are not sampled. */
#define CLEARLY_CHEAPER 0.25

/* The figures are rough, so in a close call a replaced loop keeps its way. */
#define LOOP_MARGIN 1.3

/* The sample is up to this many stretches of keys, evenly spread. */
#define SAMPLE_STRETCHES 8
#define SAMPLE_STRETCH_KEYS 16

/* Sampling stops when it has seen lookups worth this share of a scan. */
#define SAMPLE_SHARE 0.25

/* A key that needs only one match is taken to find it within so many rows. */
#define ROWS_TO_FIRST_MATCH 3

/* The values of AccessChoice.way.  Offer n has WAY_FIRST_OFFER + n. */
enum
{
	WAY_UNDECIDED,
	WAY_SCAN,
	WAY_FIRST_OFFER
};

typedef struct Costs
{
	double scan;
	double scan_page;
	double index_page;
	double fetch_page;
} Costs;

/* The share of so many pages that a cache cannot hold. */
static double
share_missing(double pages, double cache_pages)
{
	return pages > cache_pages ? 1 - cache_pages / pages : 0;
}

static double
cost_of_index_page(double pages_in_use)
{
	return INDEX_PAGE_NS +
		   share_missing(pages_in_use, PROCESSOR_CACHE_PAGES) * INDEX_MISS_NS;
}

static Costs
measure_table(Relation table, double cached_share)
{
	double pages = RelationGetNumberOfBlocks(table);
	double uncached = share_missing(pages, NBuffers);
	double far = share_missing(pages, PROCESSOR_CACHE_PAGES);
	double rows_per_page =
		table->rd_rel->relpages > 0
			? Min(Max(table->rd_rel->reltuples / table->rd_rel->relpages, 0),
				  MaxHeapTuplesPerPage)
			: MaxHeapTuplesPerPage / 4.0;
	double scan_page = SCAN_PAGE_NS + rows_per_page * SCAN_ROW_NS +
					   far * SCAN_MISS_NS + uncached * SCAN_READ_NS;

	return (Costs){pages * ((1 - cached_share) * scan_page +
							cached_share * rows_per_page * CACHED_ROW_NS),
				   scan_page, cost_of_index_page(pages),
				   FETCH_PAGE_NS + far * FETCH_MISS_NS +
					   uncached * FETCH_READ_NS};
}

/* The most rows that will be fetched for one key. */
static int
rows_needed(const ScanState *node, const LookupOffer *offer)
{
	if (!one_match_is_enough(offer))
		return PG_INT32_MAX;
	return first_row_settles(node, offer) ? 1 : ROWS_TO_FIRST_MATCH;
}

/* The cost of the walk's stretch, or some figure above "limit". */
static double
sample_stretch(IndexWalk *walk, int most_rows, Costs costs, double limit)
{
	const int64 pages_before = count_pages_visited();
	BlockNumber last_block = InvalidBlockNumber;
	BlockNumber recent[RECENT_PAGES];
	double cost = (double) (walk->end_key - walk->next_key) * KEY_NS;

	memset(recent, 0xFF, sizeof(recent)); /* InvalidBlockNumber */
	while (cost <= limit && index_walk_next(walk))
	{
		BlockNumber block = ItemPointerGetBlockNumber(&walk->scan->xs_heaptid);

		cost += FETCH_ROW_NS;
		if (block != last_block && index_walk_needs_heap(walk))
			cost += recent[block % RECENT_PAGES] == block ? RETURN_NS
														  : costs.fetch_page;
		last_block = recent[block % RECENT_PAGES] = block;
		if (walk->key_by_key && walk->entries_found == most_rows)
			index_walk_skip_key(walk);
	}
	return cost +
		   (double) (count_pages_visited() - pages_before) * costs.index_page;
}

/* Scale up what a sample costs.  "guess" is the cost by the statistics. */
static double
sample_keys(IndexWalk *walk, int most_rows, Costs costs, double guess)
{
	const int64 nkeys = walk->list->count;
	const int64 stretch_keys = Min(nkeys / 64 + 1, SAMPLE_STRETCH_KEYS);
	const int64 nstretches = Min(nkeys, Min(nkeys / 256 + 4, SAMPLE_STRETCHES));
	const double scale = (double) nkeys / (double) (nstretches * stretch_keys);
	const double limit = costs.scan * Min(1 / scale, SAMPLE_SHARE);
	double cost = 0;

	for (int64 s = 0; s < nstretches && cost <= limit; s++)
	{
		index_walk_aim(walk,
					   (nkeys - stretch_keys) * s / Max(nstretches - 1, 1),
					   stretch_keys);
		cost += sample_stretch(walk, most_rows, costs, limit - cost);
	}

	if (cost <= limit)
		return cost * scale;

	/*
	 * A sample that was cut short gives only a lower bound.  If that is a whole
	 * scan and far above the guess, the keys are heavy, and it is no close
	 * call.
	 */
	cost *= scale;
	return cost > Max(costs.scan, 2 * guess) ? cost * LOOP_MARGIN
											 : Max(cost, guess);
}

/*
 * What the offer's lookups would cost.  Sets *walk, unless they are sure to
 * cost more than "to_beat".
 */
static double
weigh_offer(ScanState *node, const LookupOffer *offer, Costs costs,
			double to_beat, IndexWalk **walk)
{
	const HashedRelation *relation = &offer->filter->view->relation;
	const int most_rows = rows_needed(node, offer);
	const double rows_per_key = Min(offer->index->rows_per_key, most_rows);
	const bool must_look_up =
		offer->filter->stands_for_loop && reads_take_predicate_locks();
	double least = KEY_NS;
	double guess;

	/* Where core would scan, visit no more than about twice as many pages. */
	if (!offer->filter->stands_for_loop)
	{
		costs.index_page = Max(costs.index_page, costs.scan_page / 2);
		costs.fetch_page = Max(costs.fetch_page, costs.scan_page / 2);
	}

	/*
	 * Listing the keys takes time too, so first see if they can possibly win.
	 */
	least += rows_per_key * FETCH_ROW_NS / 2;
	if (relation->kind != RELATION_DENSE)
		least += costs.index_page;
	if (relation->nkeys * least > to_beat && !must_look_up)
		return relation->nkeys * least;
	*walk = index_walk_begin(node, offer);
	if (*walk == NULL)
		return costs.scan;
	if (must_look_up)
		return 0;

	/* An index may fit in the processor's cache though its table does not. */
	if (offer->filter->stands_for_loop)
		costs.index_page = cost_of_index_page(
			RelationGetNumberOfBlocks((*walk)->scan->indexRelation));
	guess = (double) (*walk)->list->count *
			(KEY_NS + 3 * costs.index_page +
			 rows_per_key * (FETCH_ROW_NS + costs.fetch_page));
	if (guess < costs.scan * CLEARLY_CHEAPER || (*walk)->list->count == 0)
		return guess;
	return sample_keys(*walk, most_rows, costs, guess);
}

/* Returns the walk of the cheapest new offer, if that beats a scan. */
static IndexWalk *
weigh_offers(ScanState *node, double cached_share, List *offers,
			 LookupOffer **chosen)
{
	Costs costs = measure_table(node->ss_currentRelation, cached_share);
	double best_cost = costs.scan;
	IndexWalk *best = NULL;
	ListCell *cell;

	foreach(cell, offers)
	{
		LookupOffer *offer = lfirst(cell);
		double margin = offer->filter->stands_for_loop ? LOOP_MARGIN : 1;
		IndexWalk *walk = NULL;
		double cost;

		if (offer->weighed || offer->filter->view == NULL)
			continue;
		offer->weighed = true;
		cost = weigh_offer(node, offer, costs, best_cost * margin, &walk);
		offer->filter->access->lookup_cost += cost;
		offer->filter->access->scan_cost += costs.scan;
		offer->filter->access->times_scanned++;
		if (walk != NULL && cost < best_cost * margin)
		{
			IndexWalk *beaten = best;

			best = walk;
			best_cost = cost / margin;
			*chosen = offer;
			walk = beaten;
		}
		if (walk != NULL)
			index_walk_end(walk);
	}
	return best;
}

/*
 * Weigh the offers whose keys have become known since the last call.  Returns
 * a walk for the *chosen one, in the current memory context, or NULL if the
 * scan should go on.  A scan that has started must be at the end of a page.
 */
IndexWalk *
choose_access(PageScan *pages, double cached_share, List *offers,
			  LookupOffer **chosen)
{
	ScanState *node = pages->node;
	IndexWalk *walk = weigh_offers(node, cached_share, offers, chosen);
	uint32 proposed = WAY_SCAN;
	uint32 agreed = WAY_UNDECIDED;

	for (int o = 0; o < list_length(offers) && walk != NULL; o++)
		if (list_nth(offers, o) == *chosen)
			proposed = WAY_FIRST_OFFER + o;

	if (pages->choice == NULL ? !page_scan_is_parallel(pages)
							  : pg_atomic_compare_exchange_u32(
									&pages->choice->way, &agreed, proposed))
		agreed = proposed;

	/*
	 * If others look up keys that we would not, we leave the work to them. That
	 * is rare, since all see the same keys.
	 */
	pages->finished = agreed != proposed && agreed >= WAY_FIRST_OFFER;
	if (walk != NULL && agreed != proposed)
	{
		index_walk_end(walk);
		return NULL;
	}
	if (walk != NULL)
	{
		(*chosen)->filter->access->times_scanned--;
		(*chosen)->filter->access->times_looked_up++;
	}
	return walk;
}
