"""Machine-level helpers for kernels: hashing, prefetching and choosing without a branch."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from slt.core.jit import inline

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2**64 divided by the golden ratio: multiplying by it spreads a key over the high bits."""


@inline
def mix(digest: Any, value: Any) -> Any:
    """Fold an integer into a 64-bit digest. The order of folding matters."""
    product = (np.uint64(digest) + np.uint64(value) + np.uint64(1)) * GOLDEN
    return product ^ (product >> np.uint64(29))


@inline
def home_slot(key: Any, size: int) -> Any:
    """Where linear probing for `key` starts, in a table of any size below 2**32."""
    high = (np.uint64(key) * GOLDEN) >> np.uint64(32)
    return np.int64((high * np.uint64(size)) >> np.uint64(32))


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """`prefetch(array, index)` starts loading an element of a vector into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = ir.IntType(32)
        declaration = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, declaration, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # read, keep, data
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def choose(typing_context: Any, condition: Any, one: Any, other: Any) -> Any:
    """`one if condition else other`, without a branch. For conditions that are hard to predict."""
    result = typing_context.unify_types(types.unliteral(one), types.unliteral(other))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        selection = builder.select(*arguments)
        selection.set_metadata("unpredictable", builder.module.add_metadata([]))
        return selection

    return result(types.boolean, result, result), generate
