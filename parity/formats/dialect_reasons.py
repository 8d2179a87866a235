"""What NVIDIA's diagnostics are about, each beside the way that tilery says the same.

The first entry whose first pattern is found in NVIDIA's message applies. The second must then be found in
tilery's, with `\\1` standing for what the first captured.
"""

from __future__ import annotations

_SAME = r"must have the same"

REASONS: list[tuple[str, str]] = [
    # Names and spelled types
    (r"prior uses: '!cuda_tile.token' vs", r"operand 'token' must be a token"),
    (r"use of value '(%\w+)' expects different type", r"\1 is a .*, but is used here as"),
    (r"expects different type", r"but is used here as"),
    (r"use of undeclared SSA value", r"is not defined here"),
    (r"defines (\d+) results but was provided (\d+)", r"has \1 results here, but the statement names \2"),
    (r"cannot name an operation with no results", r"has 0 results here"),
    (r"number of operands and types do not match|number of iter_values and types", r"a type for each"),
    # Enums
    (r"rounding mode 'negative_inf' is not allowed", r"negative_inf> is not allowed with 'unsigned'"),
    (r"rounding mode", r"'rounding(_mode)?'.* must be|expected a rounding"),
    (r"expected signedness", r"expected a signedness"),
    (r"'comparison_(predicate|ordering)' to be", r"expected a comparison \1"),
    (
        r"memory_ordering_semantics|one of: weak|ordering semantics must be|'relaxed' memory",
        r"memory.ordering",
    ),
    (r"invalid memory_scope|not supported for view-based", r"memory.scope.* one of|memory scope \(one of"),
    (r"weak .* (must not have|expected no) memory scope", r"weak access must not have a memory scope"),
    (r"memory scope is required for (\w+)", r"memory scope is required for '\1'"),
    (r"attribute 'mode'|cannot use xchg", r"expected a mode|'mode' must be"),
    (r"(flush_to_zero|approx|full) modifier only supported", r"\1>? works only with f32"),
    (r"'no_unsigned_wrap' overflow", r"'overflow' must be .*, not no_unsigned_wrap"),
    # Constraints on one operand or result
    (r"(operand|result) #\d+ must be", r"\1 '\w+' must be a |type of a constant must be"),
    (r"must be tile of", r"(operand|result) '\w+' must be a tile of"),
    # Agreement between them
    (r"all of \{.*\} have (?:the )?same (type|shape|rank|element type)", _SAME + r" \1"),
    (r"requires the same (shape|element type)", _SAME + r" \1"),
    (r"Result type has i1 element type and same shape", _SAME + " shape"),
    (r"shape of '\w+' must match the shape of", _SAME + " shape"),
    (r"is expected a pointer type of", r"must point to|" + _SAME + " shape"),
    (r"expected pointee type|pointee type of result", r"must point to"),
    (r"type of 'paddingValue'", r"'paddingValue' and 'result' " + _SAME + " type"),
    (r"source and result element type do not match", _SAME + " element type"),
    # Types
    (r"must be positive constants|strictly positive (constant|integer)", r"must be positive"),
    (r"powers? of two (length|, got)|must be powers of two", r"must be powers of two"),
    (r"exceed the maximum of|exceeds i32 limitations", r"exceeds the tile size limit"),
    (r"even number of elements", r"even number of elements"),
    (r"expected static shape", r"expected a static shape"),
    (r"failed to verify '(elementType|pointeeType)'", r"must be a number type"),
    (r"shape and stride to be of same rank", r"needs as many strides"),
    (r"strides must not be provided", r"rank 0 has no strides"),
    (r"unexpected token after element type", r"expected a pointer attribute"),
    (r"0-dimension tile shape", r"tiles of rank 0"),
    (r"tensor_view rank and tile rank", r"the tiles have rank"),
    (r"dim_map|target dimension", r"dim_map must name each"),
    (r"traversal strides", r"traversal_strides must be"),
    (r"64-bit integer or question mark", r"expected an integer or '\?'"),
    (r"expected '(\w+_view)' type", r"(expected|must be) a \1"),
    (r"expected tensor_view, got", r"(expected|must be) a tensor_view"),
    (r"unknown type: (\w+)", r"unknown type '\1'"),
    # Constants
    (r"inferred shape of elements literal", r"the list has shape"),
    (r"ranks are not consistent", r"rows of this list differ"),
    (r"constant out of range", r"is out of range for"),
    (r"expected integer value", r"expected an integer"),
    (r"unexpected decimal integer literal", r"expected a float with a decimal point"),
    (r"mismatch between the element type", r"the elements are .*, but the type is"),
    (r"expect element type to be one of", r"expected a number type|unknown type"),
    # Conversions
    (r"must not be a no-op", r"must change the type"),
    (r"extending to smaller", r"must be wider"),
    (r"truncating to larger", r"must be narrower"),
    (r"must be equal width", r"must be as wide as"),
    (r"different element type widths", r"of another width"),
    (r"same size in bytes", r"must have the same size"),
    (r"rank-1 tiles|1-d tile|must have rank 1", r"must have rank 1"),
    (r"integer to f8E8M0FNU", r"cannot be converted to f8E8M0FNU"),
    # Shapes
    (r"same number of elements", r"as many elements"),
    (r"shape of source tile to be compatible", r"only dimensions of size 1 can grow"),
    (r"exceeds the maximum value of element type", r"cannot count"),
    (
        r"expect dim to be|dimension \(.*\) is out of bound|attribute 'dim' failed",
        r"dim -?\d+ is out of range",
    ),
    (r"invalid concat|at non-concat|result shape invalid", r"result must have shape|may differ only along"),
    (r"permutation (size|element)", r"permutation must name each"),
    (r"at least rank 2", r"rank 2 or more"),
    (r"evenly divisible", r"must divide"),
    (r"expected (\d+) (indices|index operand)", r"expected \1 indices"),
    (r"sub-byte type", r"cannot select elements of f4E2M1FN"),
    # Matrices
    (r"block scale factor", r"must scale \d+"),
    (r"shape error: .*_scale", r"shapes of the scales"),
    (r"dim \d of \w+ \(\d+\) and dim \d", r"the shapes must be"),
    (r"expects accumulator", r"must be accumulated in"),
    (r"Scale type", r"cannot be scaled by"),
    # Reductions
    (r"block argument|0-rank tile type", r"region's arguments must be"),
    (r"identities to match", r"identities, one for each"),
    (r"and identity at index", r"identity \d+ must be"),
    (r"terminators? (operands|argument)", r"yield: its '(reduce|scan)' expects"),
    (r"same number of operands and results", r"one result for each"),
    (r"and result at index|inferred type|failed to infer returned types", r"the results must be"),
    (r"only pure operations", r"only pure ops"),
    # Control flow
    (r"branch (yields|does not yield)", r"yield: its 'if' expects"),
    (r"must define else branch", r"must have an 'else'"),
    (
        r"missing a valid terminator|must correspond to the parent loop",
        r"(continue|break): its '\w+' expects",
    ),
    (r"enclosing function|type of return operand", r"return: its '\S+' expects"),
    (r"expects parent op|can only be nested within", r"must be inside"),
    (r"is a (tensor_view|tile view), which is not", r"only tiles and tokens can be carried"),
    (r"region iter|induction variable", r"region's arguments must be"),
    (r"region with 1 blocks", r"only one block|must not be empty"),
    (r"entry op must have scalar", r"parameter must be a scalar"),
    (r"entry op must not return", r"entry cannot return"),
    (r"only function and global ops|non-symbol operations", r"only entries and globals"),
    (r"only ops from the 'cuda_tile' dialect", r"unsupported op"),
    # Memory
    (r"'(\w+)' works only with", r"'\1' works only with"),
    (r"expect only float or integer types", r"'cas' works only with"),
    (r"expected (\d+) dynamic (?:shape|stride) operands", r"expected \1 values in 'dynamic"),
    (r"(shape|stride) (declaration to contain|dimension \d+ does not match)", r"\1s? = .* does not match"),
    (r"expected pointer to", r"base of this view must be"),
    (r"expected (\d+) results due to", r"expected \1 results"),
    (r"expected tile type to be|view (element type|tile shape)", r"must be the view's"),
    (r"same as other index types", r"indices must have the same type"),
    (r"must be a scalar tile|to be a scalar tile", r"index must be a scalar"),
    (r"gather_scatter_view is not supported", r"must not be a gather_scatter_view"),
    (r"views with padding_value", r"must not have a padding_value"),
    (r"two or more tokens", r"two or more tokens"),
    (r"does not reference a valid global", r"there is no global"),
    (r"minimum value is 0", r"must not be negative"),
    (r"'alignment'.* must be (power of two|at least)", r"'alignment' must be (a )?\1"),
    # Printing, assumptions and hints
    (r"incorrect number of operands", r"format string asks for"),
    (r"unterminated format", r"with no conversion"),
    (r"divisor", r"divisor must be"),
    (r"'every'/'along' cannot", r"'every' and 'along' apply only"),
    (r"every_dim", r"every .* is out of range"),
    (r"is valid only for", r"applies only to"),
    (r"number of values in", r"needs a size for each"),
    (r"value \d+ to be within", r"sizes .* out of range"),
    (r"bound to be within", r"bound .* out of range"),
    (r"lower bound to be less", r"must not exceed the upper"),
    (r"expected assume predicate", r"expected a predicate"),
    (r"expected dictionary attribute", r"expected a dictionary of hints"),
    # Plain syntax
    (r"expected valid '@'-identifier", r"expected a symbol"),
    (r"expected valid keyword or string", r"expected a name"),
    (r"expected valid keyword", r"expected (a type|an? [\w ]+ \(one of)"),
    (r"expected SSA operand|either integer or SSA value", r"a value such as %name"),
    (r"expected ('\S+')", r"expected .*\1"),
]

# NVIDIA reports these at the op with the region, and tilery at the terminator inside it.
AT_TERMINATOR = r"branch (yields|does not yield)|terminators? (operands|argument)"
