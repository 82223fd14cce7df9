"""Functions made of other libraries' functions, which pickle with no code or name of ours."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from itertools import repeat
from typing import Any

from pandas.core.common import pipe  # pipe(x, f) is f(x), which the standard library lacks

Function = Callable[[Any], Any]


def chain(*steps: Function) -> Function:
    """Each step is given what the last one gave."""
    return partial(reduce, pipe, steps)


def each(*functions: Function) -> Function:
    """A list of what each gives."""
    return chain(repeat, partial(map, operator.call, functions), list)


def combined(join: Callable[[Any, Any], Any], *functions: Function) -> Function:
    return chain(each(*functions), partial(reduce, join))


def method(owner: object, name: str) -> Function:
    """cloudpickle would copy the code of a bound method."""
    return chain(partial(operator.methodcaller, name), partial(pipe, owner))
