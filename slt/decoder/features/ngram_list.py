"""Any number of n-gram models, for a kernel that is compiled once.

A tuple's length is part of its type, and an array cannot hold arrays. So each model is a record of
its arrays' addresses, from which the kernel puts it together again.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from slt.core.arrays import Array
from slt.core.jit import inline
from slt.decoder.features.language_model import STEP, LanguageModel
from slt.lm.table import STATE, TRANSITION, UNIGRAM, NgramTable

_TYPES = (UNIGRAM, TRANSITION, STATE, STEP, STEP)
_MODEL = np.dtype(
    [
        ("addresses", np.uint64, len(_TYPES)),
        ("lengths", np.int64, len(_TYPES)),
        ("weight", np.float64),
        ("column", np.int64),
    ]
)


def listed(models: Sequence[LanguageModel]) -> Array:
    """A record for each model. The caller must hold `models` for as long as these are in use."""
    records = np.zeros(len(models), _MODEL)
    for number, model in enumerate(models):
        arrays = (*model.table, model.table_steps, model.batch_steps)
        for array, dtype in zip(arrays, _TYPES, strict=True):
            if array.dtype != dtype or array.ndim != 1 or not array.flags.c_contiguous:
                raise ValueError("an n-gram model has an array of the wrong form")
        addresses = [array.ctypes.data for array in arrays]
        records[number] = addresses, list(map(len, arrays)), model.weight, model.column
    return records


@intrinsic
def _array(typing_context: Any, address: Any, length: Any, dtype: Any) -> Any:
    """The read-only vector at an address. Numba's `carray` needs reference counting."""
    result = types.Array(dtype.dtype, 1, "C", readonly=True)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(result)(context, builder)
        size = context.get_constant(types.intp, dtype.dtype.size)
        data = builder.inttoptr(arguments[0], array.data.type)
        layout = {"shape": [arguments[1]], "strides": [size], "itemsize": size}
        context.populate_array(array, data=data, meminfo=None, **layout)
        return array._getvalue()

    return result(types.uint64, types.int64, dtype), generate


@inline
def opened(record: Any) -> LanguageModel:
    at, lengths = record["addresses"], record["lengths"]
    return LanguageModel(
        NgramTable(
            _array(at[0], lengths[0], UNIGRAM),
            _array(at[1], lengths[1], TRANSITION),
            _array(at[2], lengths[2], STATE),
        ),
        _array(at[3], lengths[3], STEP),
        _array(at[4], lengths[4], STEP),
        record["weight"],
        record["column"],
    )
