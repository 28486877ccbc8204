"""The two things that RAlign uses from torch_geometric, imported seconds sooner than usual.

That package eagerly imports torch's compiler, numba and its own data sets, which pull in transformers. None is
needed to predict, so all are held back during its import. They still load when anything asks for them.
"""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

_DATASETS = "torch_geometric.datasets"
_HELD_BACK = (_DATASETS, "torch._dynamo", "numba")


def _from_real(module: str, name: str) -> object:
    return getattr(import_module(module), name)


def _load_on_use(name: str) -> ModuleType:
    if name != "datasets":
        raise AttributeError(f"module 'torch_geometric' has no attribute {name!r}")
    return import_module(_DATASETS)


if "torch_geometric" not in sys.modules:
    import_module("torch")
    _placeholders = {name: ModuleType(name) for name in _HELD_BACK if name not in sys.modules}
    sys.modules.update(_placeholders)
    try:
        vars(import_module("torch_geometric"))["__getattr__"] = _load_on_use
    finally:
        for _name, _placeholder in _placeholders.items():
            del sys.modules[_name]
            vars(_placeholder)["__getattr__"] = partial(_from_real, _name)

from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax

__all__ = ["MessagePassing", "softmax"]
