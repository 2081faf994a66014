/*
 * inequality_desc.c
 *	  The form of some Inequalities inside a CustomScan.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "plan/inequality_desc.h"
#include "plan/registry.h"

/* Returns a part for the description, and sets one for custom_exprs. */
List *
inequalities_pack(const List *inequalities, List **expressions)
{
	List *packed = NIL;
	ListCell *cell;

	*expressions = NIL;
	foreach(cell, inequalities)
	{
		Inequality *inequality = lfirst(cell);

		packed = lappend(packed, pack_bytes(inequality, sizeof(Inequality)));
		*expressions = lappend(*expressions,
							   list_make3(inequality->comparands[STREAM].expr,
										  inequality->comparands[BUILD].expr,
										  inequality->condition));
	}
	return packed;
}

/* The Inequalities that those two parts stand for. */
List *
inequalities_unpack(const List *packed, const List *expressions)
{
	List *inequalities = NIL;

	for (int n = 0; n < list_length(packed); n++)
	{
		Inequality *inequality = unpack_bytes(list_nth(packed, n));
		const List *own = list_nth(expressions, n);

		inequality->comparands[STREAM].expr = linitial(own);
		inequality->comparands[BUILD].expr = lsecond(own);
		inequality->condition = lthird(own);
		inequalities = lappend(inequalities, inequality);
	}
	return inequalities;
}

/*
 * A mutator that turns the executor's parameters into OUTER_VARs, by their
 * place in the List at "params".  It adds those that are not there.
 */
Node *
params_as_columns(Node *node, void *params)
{
	List **listed = params;
	int column = 0;

	if (node == NULL || !IsA(node, Param) ||
		((Param *) node)->paramkind != PARAM_EXEC)
		return expression_tree_mutator(node, params_as_columns, params);
	*listed = list_append_unique(*listed, node);
	while (!equal(list_nth(*listed, column), node))
		column++;
	return (Node *) makeVar(OUTER_VAR, (AttrNumber) (column + 1),
							exprType(node), exprTypmod(node),
							exprCollation(node), 0);
}
