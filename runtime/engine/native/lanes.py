"""Vectors of LANES floats, which LLVM maps to whatever SIMD the machine has.

Only plain products and sums are used, so every machine computes the same bits.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, models, register_model

from gramlet.runtime.engine.native.buffers import address

LANES = 8

Lanes = Any


class Sum(NamedTuple):
    """The semiring of inside weights. Semirings are types, so each gets machine code of its own."""

    zero: float = 0.0


class Maximum(NamedTuple):
    """The semiring of Viterbi weights."""

    zero: float = 0.0


Semiring = Sum | Maximum
SUM, MAXIMUM = Sum(), Maximum()

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _VECTOR)


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    first = address(context, builder, signature, arguments, LANES)
    return builder.bitcast(first, _VECTOR.as_pointer())


def _instruction(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda _context, builder, _signature, arguments: operation(builder, *arguments)


@intrinsic
def load(_context: Any, source: Any, index: Any) -> Any:
    """`source[index : index + LANES]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=8)

    return _LANES(source, index), emit


@intrinsic
def store(_context: Any, target: Any, index: Any, values: Any) -> Any:
    """`target[index : index + LANES] = values`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return types.none(target, index, values), emit


@intrinsic
def spread(_context: Any, value: Any) -> Any:
    """`value` in every lane."""

    def emit(builder: Any, value: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _LANES(types.float64), _instruction(emit)


@intrinsic
def add_product(_context: Any, total: Any, left: Any, right: Any, semiring: Any) -> Any:
    """`total + left * right` in a semiring, for floats or vectors."""

    def emit(builder: Any, total: Any, left: Any, right: Any, _semiring: Any) -> Any:
        product = builder.fmul(left, right)
        if semiring.instance_class is Sum:
            return builder.fadd(total, product)
        return builder.select(builder.fcmp_ordered(">", total, product), total, product)

    return total(total, left, right, semiring), _instruction(emit)
