"""Takes them out of what this process has remembered in order to be quick."""

import re
import sys

from salesdesk.memory import empty_memos


def empty_caches() -> None:
    """The memos, and each module's `lru_cache`s that have a size. Those without hold only what salesdesk ships with."""
    empty_memos()
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "salesdesk":
            for each in list(vars(module).values()):
                if hasattr(each, "cache_clear") and each.cache_info().maxsize is not None:
                    each.cache_clear()
    re.purge()  # some patterns are made from names
