/*
 * aggregator.h
 *	  An aggregation, from its input to its finished groups.
 */
#ifndef HASHREL_AGGREGATOR_H
#define HASHREL_AGGREGATOR_H

#include "storage/dsm.h"
#include "utils/dsa.h"

#include "agg/spec.h"

typedef struct Aggregator Aggregator;
typedef struct SharedAggregation SharedAggregation;

extern Aggregator *aggregator_create(const AggSpec *spec);
extern Source *aggregator_results(const Aggregator *self);
extern void aggregator_run(Aggregator *self, SharedAggregation *shared,
						   dsa_area *dsa);
extern bool aggregator_rewind(Aggregator *self);
extern void aggregator_discard(Aggregator *self);

extern Size shared_aggregation_size(const Aggregator *self, int nparticipants);
extern void shared_aggregation_init(const Aggregator *self,
									SharedAggregation *shared,
									int nparticipants, dsm_segment *segment);
extern void shared_aggregation_attach(SharedAggregation *shared,
									  dsm_segment *segment);
extern void shared_aggregation_reset(SharedAggregation *shared, dsa_area *dsa);

#endif
