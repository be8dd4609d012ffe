import pytest

from nnsim import NnsimError
from nnsim.text import fixed, listed, parse_number, parse_whole, percent, precise, trimmed


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.0625, "0.063"), (-0.0625, "−0.063"), (1.0005, "1.001"), (-1e-9, "0.000"), (-0.0, "0.000"), (2.5e9, "2.50e09")],
)
def test_numbers_are_rounded_as_on_paper(value, text):
    assert fixed(value) == text


def test_float_noise_never_shows():
    assert (precise(0.1 + 0.2), trimmed(0.1 + 0.2, 9), trimmed(100.0), precise(-0.0)) == ("0.3", "0.3", "100", "0")


def test_only_everything_is_a_hundred_percent():
    assert (percent(0.9999), percent(1), percent(2 / 3)) == ("99.9%", "100%", "66.7%")


@pytest.mark.parametrize(
    ("text", "value"), [("1/3", 1 / 3), ("0,5", 0.5), ("1e-3", 0.001), (" −2 ", -2), ("-.5", -0.5)]
)
def test_numbers_as_people_type_them(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "abc", "1/0", "nan", "inf", "1e999", "1/2/3", "1,000.5"])
def test_what_is_not_a_number_is_refused(text):
    with pytest.raises(NnsimError, match="not a number"):
        parse_number(text)


def test_a_thousand_with_a_separator_is_not_taken_for_one():
    with pytest.raises(NnsimError, match="digits only"):
        parse_whole("1,000")


def test_lists_read_as_english():
    assert [listed(list("abcdef")[:n]) for n in (1, 2, 3, 6)] == ["a", "a and b", "a, b and c", "a, b, c and 3 more"]
