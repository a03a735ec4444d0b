import pickle

import pytest

import permsmith
from permsmith._core.doubts import Answer, Doubt, ask, settle

HEADER = Doubt("header", "Row 1 may be a header.", "header=", [1], [Answer("No", "header", False)])
SPELLING = Doubt("spelling", "'a' may be 'A'.")


def test_every_open_doubt_is_listed_with_its_kind():
    with pytest.raises(permsmith.Ambiguous) as caught:
        settle([HEADER, SPELLING], ())
    assert caught.value.doubts == (HEADER, SPELLING)
    assert isinstance(caught.value, permsmith.InvalidInput)
    assert "[header] Row 1" in str(caught.value)
    assert "accept=['header', 'spelling']" in str(caught.value)


def test_a_kind_accepts_only_its_own_doubts():
    with pytest.raises(permsmith.Ambiguous) as caught:
        settle([HEADER, SPELLING], "header")
    assert caught.value.doubts == (SPELLING,)
    assert settle([HEADER, SPELLING], ["all"]) == (HEADER, SPELLING)


@pytest.mark.parametrize("accept", ["heading", [None], True, 3])
def test_an_unknown_kind_is_refused_even_without_doubts(accept):
    with pytest.raises(permsmith.InvalidInput, match="no kind of doubt"):
        settle([], accept)


def test_somebody_who_is_asked_can_accept():
    token = ask.set(lambda doubts: doubts == [HEADER])
    try:
        assert settle([HEADER, SPELLING], "spelling") == (HEADER, SPELLING)
    finally:
        ask.reset(token)


def test_the_error_survives_a_pickle():
    (doubt,) = pickle.loads(pickle.dumps(permsmith.Ambiguous("text", (HEADER,)))).doubts
    assert (doubt, vars(doubt)) == (HEADER, vars(HEADER))
