"""One module for each language. Listing this package is all the registration there is."""

import importlib
import pkgutil
from functools import cache

from codeteam.stacks.stack import Stack


@cache
def all_stacks() -> tuple[type[Stack], ...]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return tuple(module.STACK for module in modules if hasattr(module, "STACK"))


def stack_of(path: str) -> type[Stack] | None:
    return next((stack for stack in all_stacks() if stack.owns(path)), None)
