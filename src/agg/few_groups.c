/*
 * few_groups.c
 *	  Summing a batch whose rows belong to only a few groups.
 *
 * Rows of one group then often follow each other, and each addition to a state
 * in memory would wait for the one before.  So successive rows go to different
 * copies of a small array of totals, and each state is updated once a batch.
 */
#include "postgres.h"

#include "agg/few_groups.h"
#include "compat.h"

#define COPIES 4

/*
 * With fewer rows than this for each group, adding up the copies does not pay.
 */
#define MIN_ROWS_PER_GROUP 16

StaticAssertDecl(BATCH_ROWS <= 1 << (63 - FEW_GROUPS_SUM_BITS),
				 "a batch's sum could overflow");

/* This divides by multiplying, which is exact for so small a multiple. */
VECTORIZED static void
number_rows(char *const *row_groups, int nrows, const char *first_group,
			int group_bytes, uint8 *restrict numbers)
{
	const uint32 reciprocal = (1 << 24) / group_bytes + 1;

	for (int i = 0; i < nrows; i++)
		numbers[i] = (uint32) (row_groups[i] - first_group) * reciprocal >> 24;
}

/* Without a type, this counts the rows. */
static pg_attribute_always_inline int64
value_at(const void *values, VectorType type, int i)
{
	return type == VECTOR_INT64	  ? ((const int64 *) values)[i]
		   : type == VECTOR_INT32 ? ((const int32 *) values)[i]
								  : 1;
}

static pg_attribute_always_inline void
sum_as(const FewGroups *few, const void *values, VectorType type, int64 *sums)
{
	const uint8 *numbers = few->numbers;
	const int nrows = few->nrows;
	int64 totals[MAX_FEW_GROUPS][COPIES];
	int i = 0;

	memset(totals, 0, few->ngroups * sizeof(totals[0]));
	for (; i + COPIES <= nrows; i += COPIES)
	{
		totals[numbers[i]][0] += value_at(values, type, i);
		totals[numbers[i + 1]][1] += value_at(values, type, i + 1);
		totals[numbers[i + 2]][2] += value_at(values, type, i + 2);
		totals[numbers[i + 3]][3] += value_at(values, type, i + 3);
	}
	for (; i < nrows; i++)
		totals[numbers[i]][0] += value_at(values, type, i);
	for (int g = 0; g < few->ngroups; g++)
		sums[g] = totals[g][0] + totals[g][1] + totals[g][2] + totals[g][3];
}

/*
 * Describe rows whose groups are among those that lie back to back from
 * "first_group" on.  Returns false if those are too many for it to pay.
 */
bool
few_groups_find(FewGroups *few, char *first_group, int ngroups, int group_bytes,
				char *const *row_groups, int nrows)
{
	int64 sizes[MAX_FEW_GROUPS];

	if (ngroups > MAX_FEW_GROUPS || nrows < ngroups * MIN_ROWS_PER_GROUP)
		return false;
	Assert(group_bytes * MAX_FEW_GROUPS < 1 << 24);
	few->ngroups = ngroups;
	few->nrows = nrows;
	number_rows(row_groups, nrows, first_group, group_bytes, few->numbers);
	sum_as(few, NULL, VECTOR_DATUM, sizes);
	for (int g = 0; g < ngroups; g++)
	{
		few->groups[g] = first_group + (Size) g * group_bytes;
		few->sizes[g] = (int) sizes[g];
	}
	return true;
}

/* Set sums[g] to the sum of group g's values, which are int32s or int64s. */
void
few_groups_sum(const FewGroups *few, const void *values, VectorType type,
			   int64 *sums)
{
	Assert(type == VECTOR_INT32 || type == VECTOR_INT64);
	if (type == VECTOR_INT32)
		sum_as(few, values, VECTOR_INT32, sums);
	else
		sum_as(few, values, VECTOR_INT64, sums);
}
