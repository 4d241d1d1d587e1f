"""Takes them out of what this process has remembered in order to be quick."""

import re
import sys


def empty_caches() -> None:
    """Each module's `lru_cache`s that have a size. Those without one hold only what salesdesk ships with."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "salesdesk":
            for each in list(vars(module).values()):
                if hasattr(each, "cache_clear") and each.cache_info().maxsize is not None:
                    each.cache_clear()
    re.purge()  # some patterns are made from names
