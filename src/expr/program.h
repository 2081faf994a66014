/*
 * program.h
 *	  Expressions compiled to operations on whole columns.
 *
 * A program is a graph of operations ("ops") over a source's columns, in which
 * equal ops are one.  An op is evaluated for a "frame", a selection of the
 * batch's rows, and yields an array with one "lane" for each of them.  Where
 * only some rows need an op, as in the arm of a CASE, they form a narrower
 * frame, so that the loops themselves never deal with selections.
 *
 * An op's kernel raises no error.  Where core would, or where the kernel does
 * not know the answer, it marks the row as unsettled, and whoever runs the
 * program must ask core about that row.  A needless mark only costs time.  An
 * op may therefore be evaluated for rows that core would not evaluate it for.
 * The exception is an operand; see RowsWanted.
 */
#ifndef HASHREL_PROGRAM_H
#define HASHREL_PROGRAM_H

#include "base/types.h"
#include "batch/source.h"
#include "expr/decimal.h"
#include "expr/workspace.h"

/* How a value is held. */
typedef enum Lane
{
	LANE_DATUM,
	LANE_BOOL,
	LANE_INT16, /* only columns are this narrow */
	LANE_INT32,
	LANE_INT64,
	LANE_FLOAT8, /* float4 as well */
	LANE_DECIMAL,
	LANE_WIDE, /* what a LANE_DECIMAL op yields if 64 bits are too few */
	LANE_ANY   /* asks for whichever needs no conversion */
} Lane;

/*
 * An op's results for a frame.  They are read-only, since ops share arrays.
 * The lane of a NULL or unsettled row is arbitrary, and so is whether an
 * unsettled row is NULL.
 */
typedef struct Values
{
	Lane lane;
	union
	{
		void *data;
		Datum *datums;
		bool *bools;
		int16 *int16s;
		int32 *int32s;
		int64 *longs; /* LANE_INT64 and LANE_DECIMAL */
		float8 *floats;
		WideInt *wides;
	};
	const bool *isnull;	   /* NULL if no row is */
	const bool *unsettled; /* NULL if no row is */
	const Vector *vector;  /* the same values, if they came in one */

	/* As in Decimals.  The arbitrary lanes obey these too. */
	int scale;
	int bits;
	const uint8 *display_scales;
} Values;

/*
 * An "operand" is a subexpression without columns.  Core evaluates it for us,
 * once, when the first row needs it.  That may fail, so it must wait until a
 * row is certain to need it.  Until then, such rows are left unsettled.
 */
typedef enum RowsWanted
{
	WANTED_NONE, /* no row is certain to be wanted */
	WANTED_SOME, /* some row is, so evaluate what every row needs */
	WANTED_ALL	 /* all rows are */
} RowsWanted;

typedef struct Program Program;
typedef struct Op Op;

typedef struct Frame
{
	Program *program;
	uint64 id;
	int count;			  /* at least one */
	const RowIndex *rows; /* of the source's batch */
	struct Frame *parent;
	const RowIndex *positions; /* of our rows in the parent */
} Frame;

/*
 * The kernel of a strict op gets its arguments' values, and a result that has
 * room for its lanes and is NULL or unsettled wherever an argument is.  Any
 * other kernel evaluates its arguments itself, and gets an empty result.
 */
typedef void (*Kernel)(Op *op, Frame *frame, const Values *const *args,
					   Values *result);

#define MAX_STRICT_ARGS 3

struct Op
{
	/* Ops that agree in all of these are the same. */
	Kernel kernel;
	Lane lane;
	int nargs;
	Op **args;
	int variant; /* the meaning of these four is the kernel's own */
	KeyForm form;
	int64 low;
	int64 high;
	const Expr *expr; /* compared with equal() */

	bool is_strict;
	bool takes_singles; /* it gets a uniform argument as a single row */
	bool is_uniform;	/* it depends on no column */
	bool is_lazy;		/* spare it the rows that do not need it */
	double cost;		/* rough nanoseconds a row, with its arguments */
	void *state;		/* the kernel's own */

	/* The latest results. */
	uint64 frame_id;
	const Values *values;
};

struct Program
{
	PlanState *node;
	Source *source;
	int first_column;
	List *ops;
	RowsWanted rows_wanted;

	uint64 last_frame_id;
	Frame single;  /* the one row for which uniform ops are evaluated */
	uint64 epoch;  /* advances whenever operands must be evaluated anew */
	int noperands; /* that are not constants */
	int nready;	   /* of these, how many are known in this epoch */

	/* Both contexts are made when they are first needed. */
	Scratch scratch;
	MemoryContext batch_memory;
	MemoryContext epoch_memory;

	/* While compiling. */
	int depth;
	int budget;
	Op *case_test; /* what a CaseTestExpr stands for */
};

/* compile.c */
extern Op *program_compile(Program *program, Expr *expr, Lane lane);
extern Op *program_guard(Program *program, Op *guard, bool must_be_true,
						 Op *op);

/* program.c */
extern Program *program_create(PlanState *node, Source *source,
							   int first_column);
extern double program_column_cost(const Program *program, int column);
extern Op *program_add(Program *program, const Op *wanted);
extern Frame *program_begin(Program *program, const RowIndex *rows, int count,
							RowsWanted rows_wanted);
extern void program_end(Program *program);
extern void program_reset(Program *program);
extern MemoryContext program_batch_memory(Program *program);
extern MemoryContext program_epoch_memory(Program *program);
extern Frame *frame_narrow(Frame *frame, const RowIndex *positions, int count);
extern bool op_is_known(const Op *op, const Frame *frame);
extern const Values *op_evaluate(Op *op, Frame *frame);

/* values.c */
extern int lane_width(Lane lane);
extern void copy_lanes(int width, void *to, const RowIndex *to_positions,
					   const void *from, const RowIndex *from_positions,
					   int count);
extern Values *values_gather(Frame *frame, const Values *values,
							 const RowIndex *positions);
extern Values *values_repeat(Frame *frame, const Values *single);
extern void values_unsettle(Frame *frame, Values *values, bool *flags);
extern void values_unsettle_all(Frame *frame, Values *values);
extern const bool *flags_or(Frame *frame, const bool *a, const bool *b);
extern const bool *flags_and_not(Frame *frame, const bool *a, const bool *b);
extern const bool *flags_if_any(const bool *flags, int count);
extern int flags_select(const bool *flags, int count, RowIndex *positions);

/* An array with an element for each row of the frame. */
#define frame_array(frame, type) \
	((type *) scratch_alloc(&(frame)->program->scratch, \
							(frame)->count * sizeof(type)))

static inline bool *
frame_flags(Frame *frame, bool value)
{
	return memset(frame_array(frame, bool), value, frame->count);
}

/* Is row i set in an array of flags that may be missing? */
static inline bool
flagged(const bool *flags, int i)
{
	return flags != NULL && flags[i];
}

/* The rows whose lanes are arbitrary, or NULL. */
static inline const bool *
values_absent(Frame *frame, const Values *values)
{
	return flags_or(frame, values->isnull, values->unsettled);
}

#endif
