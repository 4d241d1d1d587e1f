"""Loads slow modules on a thread, since the window would wait up to a second for them."""

import asyncio
import sys
from importlib import import_module


async def load(*modules: str) -> None:
    for module in modules:
        if module not in sys.modules:
            await asyncio.to_thread(import_module, module)
