/*
 * activation.h
 *	  Whether loading the library switches hashrel on.
 */
#ifndef HASHREL_ACTIVATION_H
#define HASHREL_ACTIVATION_H

#include "fmgr.h"

/* In place of PG_FUNCTION_INFO_V1(), for each of our SQL functions. */
#define SQL_FUNCTION(name) \
	extern PGDLLEXPORT const Pg_finfo_record *pg_finfo_##name(void); \
	const Pg_finfo_record *pg_finfo_##name(void) \
	{ \
		return activation_note_function(); \
	} \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS)

extern void activation_note_loading(void);
extern void activation_note_statement(const Node *utility);
extern const Pg_finfo_record *activation_note_function(void);
extern bool library_was_loaded_late(void);
extern bool library_is_dormant(void);
extern bool is_our_library(const char *path);

#endif
