/*
 * statement.h
 *	  The hooks through which subqueries are handled.
 */
#ifndef HASHREL_SUBLINK_STATEMENT_H
#define HASHREL_SUBLINK_STATEMENT_H

extern void sublink_install_hooks(void);

#endif
