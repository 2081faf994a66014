/*
 * hashrel.c
 *	  Library entry point and settings.
 */
#include "postgres.h"

#include "fmgr.h"

PG_MODULE_MAGIC;
