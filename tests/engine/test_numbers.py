"""Numbers, dates and times mean the same however they are spelled."""

from datetime import date
from decimal import Decimal

import pytest

from undrift.engine.text import dates, numbers


@pytest.mark.parametrize(
    ("text", "mark", "value", "doubled"),
    [
        ("8800", ".", "8800", "17600"),
        ("8,800", ".", "8800", "17,600"),
        ("8'800", ".", "8800", "17'600"),
        ("8 800", ".", "8800", "17 600"),
        ("8\u202f800,5", ".", "8800.5", "17\u202f601,0"),
        ("8.800,50", ".", "8800.5", "17.601,00"),
        ("8.800", ",", "8800", "17.600"),
        ("8.800", ".", "8.8", "17.600"),
        ("-0,125", ".", "-0.125", "-0,250"),
        ("007", ".", "7", "014"),
    ],
)
def test_a_number_is_read_and_written_back_in_its_own_spelling(text, mark, value, doubled):
    assert numbers.value_of(text, mark) == Decimal(value)
    assert numbers.spell_like(2 * Decimal(value), text, mark) == doubled


def test_marks_in_a_list_or_a_version_part_numbers():
    found = numbers.NUMBER.findall("1,2,3 at -4.5 in v1.2.3, pages 10-12, 1,200.50")
    assert found == ["1", "2", "3", "-4.5", "1", "2", "3", "10", "12", "1,200.50"]


def test_a_text_states_every_reading_of_its_numbers():
    assert numbers.values_in("ten at 1,500") == {10, 1500, Decimal("1.5"), 1, 500}


@pytest.mark.parametrize("text", ["2025-03-14", "14/03/2025", "14 March 2025", "Mar 14, 2025"])
def test_a_date_is_read_and_written_back_in_its_own_spelling(text):
    assert dates.read_date(text) == date(2025, 3, 14)
    assert dates.spell_date(date(2025, 3, 15), text) == text.replace("14", "15")


def test_a_time_keeps_its_clock():
    assert dates.spell_time(dates.read_time("11:30 am") + 3600, "11:30 am") == "12:30 pm"
    assert dates.spell_time(dates.read_time("00:00:59,500") + 1, "00:00:59,500") == "00:01:00,500"
