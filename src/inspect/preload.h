/*
 * preload.h
 *	  Whether later connections will load the library.
 */
#ifndef HASHREL_PRELOAD_H
#define HASHREL_PRELOAD_H

#include "lib/stringinfo.h"

extern bool library_is_preloaded(void);
extern char *preload_advice(void);
extern void describe_role_settings(StringInfo text);

#endif
