/*
 * vector.c
 *	  One column of a batch of rows.
 */
#include "postgres.h"

#include "batch/vector.h"

RowIndex all_rows[BATCH_ROWS];

void
vector_initialize(void)
{
	for (int i = 0; i < BATCH_ROWS; i++)
		all_rows[i] = i;
}
