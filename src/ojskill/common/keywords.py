"""Public functions take shared options as `**keywords: Unpack[...]`. Their callers should see each by name."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import wraps
from inspect import Parameter, signature
from typing import ParamSpec, TypeVar, cast, get_args

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


def with_named_keywords(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """List the shared options in the signature, for `help`, and refuse an unknown keyword with the nearest name."""
    declared = signature(function)
    parameters = {name: each for name, each in declared.parameters.items() if each.kind != Parameter.VAR_KEYWORD}
    for rest in (each for each in declared.parameters.values() if each.kind == Parameter.VAR_KEYWORD):
        for name, annotation in get_args(rest.annotation)[0].__annotations__.items():
            parameters[name] = Parameter(name, Parameter.KEYWORD_ONLY, default=..., annotation=annotation)

    @wraps(function)
    def checked(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        for name in kwargs.keys() - parameters.keys():
            hint = "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, parameters, 1))
            raise TypeError(f"{function.__name__}() has no keyword {name!r}.{hint}")
        return function(*args, **kwargs)

    vars(checked)["__signature__"] = declared.replace(parameters=list(parameters.values()))
    return checked


def keywords_of(kind: type[Returned], given: Mapping[str, object]) -> Returned:
    """Keep those of the given keywords that this `TypedDict` lists."""
    return cast(Returned, {name: given[name] for name in kind.__annotations__ if name in given})
