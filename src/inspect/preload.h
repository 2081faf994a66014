/*
 * preload.h
 *	  Whether later connections will load the library.
 */
#ifndef HASHREL_PRELOAD_H
#define HASHREL_PRELOAD_H

extern bool library_is_preloaded(void);
extern char *preload_advice(void);

#endif
