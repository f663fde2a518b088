"""Passes a function what its parameters name, so that each rule asks only for the symbols in its formula.

Numba cannot look arguments up by name while it runs. So each call is written out as a line of source, once.
"""

from collections.abc import Mapping
from typing import Any

from algorithms.jit.kernel import kernel
from algorithms.method import Rule, parameters


def bind(function: Rule, signature: str, symbols: Mapping[str, str], **names: Any) -> Rule:
    """A kernel with this signature that calls the function. `symbols` has the expression for each parameter."""
    if unknown := [name for name in parameters(function) if name not in symbols]:
        raise TypeError(f"{function.__module__}.{function.__name__} names {unknown[0]!r}, which nothing provides")
    arguments = ", ".join(symbols[name] for name in parameters(function))
    return kernel_from(signature, f"function({arguments})", function=function, **names)


def kernel_from(signature: str, expression: str, **names: Any) -> Rule:
    """The kernel `lambda signature: expression`, with these `names` as its globals."""
    function: Rule = eval(f"lambda {signature}: {expression}", {"__name__": __name__, **names})
    return kernel(function)


def call_with(function: Rule, values: Mapping[str, Any], symbols: Mapping[str, str] | None = None) -> Any:
    """The same in plain Python. A parameter is one of the `values`, or else an expression in them."""
    names, expressions = dict(values), symbols or {}
    return function(
        *(names[each] if each in names else eval(expressions[each], names) for each in parameters(function))
    )
