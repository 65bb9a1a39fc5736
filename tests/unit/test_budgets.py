import math
from datetime import timedelta
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.nodeops.karpenter.plugins.module_utils._karpenter import budgets
from ansible_collections.nodeops.karpenter.plugins.module_utils._karpenter.schedules import Window

from ..sandbox import builders as b
from .world import NOW


def is_open(schedule, duration, now):
    (budget,) = budgets.evaluate({"spec": {"disruption": {"budgets": [window(schedule, duration)]}}}, 1, now)
    if budget.problem:
        raise ValueError(budget.problem)
    return budget.active


def window(schedule, duration):
    return {"nodes": "0", "schedule": schedule, "duration": f"{duration.total_seconds()}s"}


def limit(*specs, size=10, reason="Requested"):
    budget = budgets.strictest(budgets.evaluate(b.pool("default", *specs), size, NOW), reason)
    return budget and budget.limit


def test_a_pool_with_no_budgets_has_ten_percent_and_an_empty_list_has_none():
    assert budgets.strictest(budgets.evaluate({"spec": {}}, 11, NOW), "Empty").limit == 2
    assert budgets.evaluate({"spec": {"disruption": {"budgets": []}}}, 11, NOW) == []


def test_an_empty_list_of_reasons_binds_only_requested():
    assert (limit({"nodes": "0", "reasons": []}, reason="Empty"), limit({"nodes": "0", "reasons": []})) == (None, 0)


@pytest.mark.parametrize(
    "spec",
    [
        {"nodes": "many"},
        {"nodes": "-1"},
        {},
        {"nodes": "5", "duration": "1h"},
        {"nodes": "5", "schedule": "@daily", "duration": "1d"},
    ],
)
def test_an_unreadable_budget_allows_nothing(spec):
    assert limit("5", spec) == 0


@given(st.integers(0, 100), st.integers(0, 5000))
def test_percentages_round_up(percent, size):
    assert limit(f"{percent}%", size=size) == math.ceil(Fraction(percent * size, 100))


@given(st.lists(st.integers(0, 50), min_size=1, max_size=5))
def test_the_smallest_active_budget_decides(counts):
    closed = {"nodes": "0", "schedule": "0 3 * * *", "duration": "1h0s"}
    assert limit(closed, *map(str, counts)) == min(counts)


@pytest.mark.parametrize(
    ("schedule", "hours", "expected"),
    [
        ("0 12 * * *", 1, True),
        ("0 11 * * *", 1, False),
        ("1 11 * * *", 1, True),
        ("0 9 * mar Mon-FRI", 8, True),
        ("0 9 ? * sat,sun", 8, False),
        ("@daily", 13, True),
        ("@weekly", 84, False),
        ("@weekly", 85, True),
        ("@hourly", 1, True),
        ("@monthly", 24, False),
        ("0 9 1 * 3", 8, True),
        ("0 9 */2 * 3", 8, True),
        ("0 9 */2 * *", 8, False),
        ("0 9 * * 5/2", 90, False),
        ("0 0 30 2 *", 1, True),
        ("0 0 30 2 1", 1, False),
    ],
)
def test_windows_at_noon_on_wednesday_the_fourth_of_march(schedule, hours, expected):
    assert is_open(schedule, timedelta(hours=hours), NOW) is expected


@pytest.mark.parametrize(
    "schedule",
    [
        "0 0 * * 7",
        "0 0 * * 5-7",
        "0 0 L * *",
        "0 0 * * 1#2",
        "0 0 0 * * *",
        "TZ=UTC 0 0 * * *",
        "60 * * * *",
        "*/0 * * * *",
        "5-1 * * * *",
        "0 0 * foo *",
        "@every 1h",
        "",
    ],
)
def test_refuses_what_karpenter_refuses(schedule):
    with pytest.raises(ValueError, match=r"\w"):
        is_open(schedule, timedelta(hours=1), NOW)


def cron_field(low, high):
    """A field's text, with the values that it stands for."""
    value, step = st.integers(low, high), st.integers(2, 7)
    return st.one_of(
        st.just(("*", range(low, high + 1))),
        step.map(lambda n: (f"*/{n}", range(low, high + 1, n))),
        st.tuples(value, step).map(lambda p: (f"{p[0]}/{p[1]}", range(p[0], high + 1, p[1]))),
        st.tuples(value, value).map(lambda p: (f"{min(p)}-{max(p)}", range(min(p), max(p) + 1))),
        st.lists(value, min_size=1, max_size=3).map(lambda values: (",".join(map(str, values)), values)),
    )


@given(
    cron_field(0, 59),
    cron_field(0, 23),
    cron_field(1, 31),
    cron_field(0, 6),
    st.integers(1, 3000),
    st.integers(0, 10**7),
)
def test_a_window_agrees_with_looking_at_every_minute(minute, hour, day, weekday, length, offset):
    def fires(moment):
        days = (moment.day in day[1], moment.isoweekday() % 7 in weekday[1])
        return (
            moment.minute in minute[1]
            and moment.hour in hour[1]
            and (all if "*" in (day[0], weekday[0]) else any)(days)
        )

    now = NOW + timedelta(seconds=offset)
    expected = any(fires(now - timedelta(minutes=back)) for back in range(length))
    assert is_open(f"{minute[0]} {hour[0]} {day[0]} * {weekday[0]}", timedelta(minutes=length), now) is expected


def test_says_that_a_range_cannot_wrap():
    with pytest.raises(ValueError, match="a range cannot wrap around, as 'sat-sun' does"):
        Window("0 0 * * sat-sun", timedelta(hours=1))
