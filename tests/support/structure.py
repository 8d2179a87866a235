"""A module as nested tuples, to compare two of them whatever their values are called."""


def structure(module):
    """All but names and locations of an `ir.Module`. Bytecode keeps globals apart, so they come first."""
    numbers = {}

    def define(values):
        for value in values:
            numbers[value] = len(numbers)
        return [value.type for value in values]

    def use(operand):
        return tuple(map(use, operand)) if isinstance(operand, tuple) else operand and numbers[operand]

    def of_op(op):
        operands = {name: use(operand) for name, operand in op.operands.items()}
        regions = [(define(region.arguments), [*map(of_op, region.ops)]) for region in op.regions]
        return op.name, operands, op.attributes, regions, define(op.results)

    return module.producer, [of_op(op) for op in sorted(module.ops, key=lambda op: op.name != "global")]
