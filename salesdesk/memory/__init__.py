"""What the workspace knows, for reading only: the record, its sources, and the person's documents."""

from collections import OrderedDict
from typing import Any
from weakref import WeakValueDictionary

_MEMOS: WeakValueDictionary[int, OrderedDict[Any, Any]] = WeakValueDictionary()


def new_memo() -> OrderedDict[Any, Any]:
    """For what an object remembers of customers in order to be quick. Forgetting may empty it at any time."""
    memo: OrderedDict[Any, Any] = OrderedDict()
    _MEMOS[id(memo)] = memo
    return memo


def empty_memos() -> None:
    for memo in list(_MEMOS.values()):
        memo.clear()
