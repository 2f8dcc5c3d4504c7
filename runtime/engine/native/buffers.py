"""Arrays that kernels index as plain memory.

Numba passes an array as seven words and tests every index for a negative sign. A kernel sees a
`Buffer` as an address and a length. With NUMBA_BOUNDSCHECK=1 every index is checked.
"""

import operator
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import (
    NativeValue,
    intrinsic,
    make_attribute_wrapper,
    models,
    register_model,
    typeof_impl,
    unbox,
)

Record = Any  # an element of a buffer with named fields; assigning to a field changes the buffer

_ALIGNMENT = 64  # a cache line, and the widest vector


class Buffer(np.ndarray):
    """A one-dimensional array for kernels. To Python it is any other NumPy array."""

    __numba_array_subtype_dispatch__ = True

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]  # slices and fields may be strided, so they are no buffers


def record(**fields: str) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


def zeros(length: int, dtype: Any) -> Buffer:
    size = length * np.dtype(dtype).itemsize
    memory = np.zeros(size + _ALIGNMENT, np.uint8)
    skip = -memory.ctypes.data % _ALIGNMENT
    return memory[skip : skip + size].view(dtype).view(Buffer)


def buffer(values: Any, dtype: Any = None) -> Buffer:
    """`values` as a buffer, copied only if they are not laid out as one."""
    return np.ascontiguousarray(values, dtype).view(Buffer)


def with_room(old: Buffer, length: int, used: int = 0) -> Buffer:
    """`old`, or if it is shorter than `length` a longer buffer with its `used` first elements."""
    if len(old) >= length:
        return old
    new = zeros(length + length // 2, old.dtype)
    new[:used] = old[:used]
    return new


class BufferType(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Buffer({dtype})")

    @property
    def mangling_args(self) -> tuple[str, tuple[types.Type]]:
        return "Buffer", (self.dtype,)


@typeof_impl.register(Buffer)
def _type_of(value: Buffer, _context: Any) -> BufferType:
    return _type_for(value.dtype)


@cache
def _type_for(dtype: np.dtype) -> BufferType:
    """Numba asks for the type of every buffer in every call from Python."""
    return BufferType(numba.from_dtype(dtype))


@register_model(BufferType)
class _BufferModel(models.StructModel):
    def __init__(self, manager: Any, kind: BufferType) -> None:
        super().__init__(
            manager, kind, [("data", types.CPointer(kind.dtype)), ("size", types.intp)]
        )


make_attribute_wrapper(BufferType, "size", "size")


@unbox(BufferType)
def _unbox(kind: BufferType, value: Any, boxing: Any) -> NativeValue:
    array_type = types.Array(kind.dtype, 1, "C")
    unboxed = boxing.unbox(array_type, value)
    array = boxing.context.make_array(array_type)(boxing.context, boxing.builder, unboxed.value)
    native = boxing.context.make_helper(boxing.builder, kind)
    native.data, native.size = array.data, array.nitems
    return NativeValue(native._getvalue(), is_error=unboxed.is_error)


def address(context: Any, builder: Any, signature: Any, arguments: Any, count: int = 1) -> Any:
    """Emit a pointer to `count` elements; the arguments begin with a buffer and an index."""
    native = context.make_helper(builder, signature.args[0], arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if numba.config.BOUNDSCHECK:
        for checked in (index, builder.add(index, index.type(count - 1))):
            cgutils.do_boundscheck(context, builder, checked, native.size)
    return builder.gep(native.data, [index], inbounds=True)


@numba.extending.type_callable(operator.getitem)
def _type_getitem(_context: Any) -> Any:
    return lambda source, index: source.dtype if isinstance(source, BufferType) else None


@numba.extending.lower_builtin(operator.getitem, BufferType, types.Integer)
def _getitem(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer = address(context, builder, signature, arguments)
    return context.unpack_value(builder, signature.return_type, pointer)


@numba.extending.type_callable(operator.setitem)
def _type_setitem(_context: Any) -> Any:
    return lambda target, index, value: types.none if isinstance(target, BufferType) else None


@numba.extending.lower_builtin(operator.setitem, BufferType, types.Integer, types.Any)
def _setitem(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    element = signature.args[0].dtype
    value = context.cast(builder, arguments[2], signature.args[2], element)
    context.pack_value(builder, element, value, address(context, builder, signature, arguments))
    return context.get_dummy_value()


@intrinsic
def clear(_context: Any, target: Any, first: Any, end: Any) -> Any:
    """Set `target[first:end]` to zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first, end = (
            context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (1, 2)
        )
        width = context.get_abi_sizeof(context.get_data_type(target.dtype))
        size = builder.mul(builder.sub(end, first), first.type(width))
        cgutils.memset(builder, address(context, builder, signature, arguments), size, 0)
        return context.get_dummy_value()

    return types.none(target, first, end), emit


@intrinsic
def prefetch(_context: Any, source: Any, index: Any) -> Any:
    """Start to fetch `source[index]` into the cache. The index may be out of range."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_helper(builder, source, arguments[0]).data
        pointer = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, *[cgutils.int32_t] * 3])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [pointer, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data
        return context.get_dummy_value()

    return types.none(source, types.intp), emit
