"""The lists that the other tests here go through have every public name."""

import inspect

import fastmva
from fastmva import distance, estimators, hierarchy, plot
from tests.everywhere.calls import CALLS, FIGURES, groups, members

TABLE = groups()
# These take no data.
SETTINGS = {"config", "show_config", "set_link_color_palette"}


def public(module, test):
    return {value for name, value in vars(module).items() if name[0] != "_" and test(value)}


def is_ours(value):
    return callable(value) and value.__module__.startswith("fastmva")


def reached(result):
    """The class and name of each member that `members` reads, and so on down."""
    if type(result) is list:
        return set().union(*map(reached, result[:1]))
    found = set()
    for name, value in members(result).items():
        found |= {(kind, name) for kind in type(result).__mro__}
        if type(value) is not type(result):
            found |= reached(value)
    return found


def test_every_function_is_listed():
    listed = {call.name.split("-")[0] for call in CALLS} | SETTINGS
    for module in fastmva, distance, hierarchy:
        functions = public(module, lambda value: is_ours(value) and not inspect.isclass(value))
        assert {function.__name__ for function in functions} - listed == set()


def test_every_estimator_is_listed():
    assert {f"estimators.{name}" for name in estimators.__all__} <= {call.name for call in CALLS}


def test_every_figure_is_listed():
    assert {figure.__name__ for figure in public(plot, is_ours)} == set(FIGURES)


def test_every_method_and_property_of_a_result_is_listed_or_read():
    covered = set()
    for call in CALLS:
        covered |= reached(call(TABLE))
        if inspect.ismethod(method := call.bind(TABLE)):
            covered |= {(kind, method.__name__) for kind in type(method.__self__).__mro__}
    wanted = {
        (kind, name)
        for kind in public(fastmva, inspect.isclass)
        for name, value in vars(kind).items()
        if name[0] != "_" and (inspect.isfunction(value) or isinstance(value, property))
    }
    assert len(wanted) > 50
    assert wanted - covered == set()
