"""A fault keeps its place and its kind on the way to the user."""

import pickle

import pytest

from bellman_tui.model.errors import (
    Fault,
    FaultKind,
    Faults,
    FileRow,
    InputError,
    unknown,
    unknown_action,
    within,
)


def test_a_fault_keeps_its_parts_through_every_wrapper():
    faults = Faults()
    with faults.at(FileRow("line 3")):
        raise InputError(Fault("too\x1b big", "state 'a'", kind=FaultKind.WRONG_SUM))
    with pytest.raises(InputError) as caught, within("m.csv"):
        faults.check()
    assert str(caught.value) == r"m.csv: line 3: state 'a': too\x1b big"
    [fault] = pickle.loads(pickle.dumps(caught.value)).faults
    assert fault.kind is FaultKind.WRONG_SUM
    assert fault.without_row() == r"state 'a': too\x1b big"


def test_an_unknown_name_comes_with_what_may_have_been_meant():
    error = unknown("state", "Home", ["home"], "look again")
    assert str(error) == "unknown state 'Home' (did you mean 'home'?); look again"
    error = unknown_action("a", "{x}", ["up", "down"])
    assert str(error) == "unknown action of 'a': '{x}' (choose from up, down)"
