"""The small project that most fixtures edit, and a requested fix that is beyond doubt."""

ORDERS = '''\
# Copyright 2024 The Shop Project. Licensed under the Apache License, Version 2.0.

import logging
import re

log = logging.getLogger(__name__)

POSTCODE = re.compile(r"^[0-9]{5}$")
MAX_ITEMS = 50


def apply_discount(price, percent):
    # Marketing enters whole numbers, never fractions.
    reduced = price - percent
    return round(reduced, 2)


def shipping_cost(weight, express=False):
    """The carrier bills every started kilogram."""
    if weight <= 0:
        raise ValueError("weight must be positive")
    base = 4.50
    if express and weight < 30:
        base += 6
    return base * weight


@retry(times=3)
async def reserve(stock, item, count):
    try:
        await stock.take(item, count)
    except TimeoutError:
        log.warning("stock service is slow")
        raise
    return item


def order_total(lines):
    subtotal = 0
    for line in lines:
        subtotal += line.price
    audit(subtotal)
    return subtotal + shipping_cost(len(lines))
'''
TESTS = """\
import pytest

from orders import apply_discount, shipping_cost


def test_discount():
    assert apply_discount(200, 10) == 180


def test_parcel():
    cost = shipping_cost(2)
    assert cost == 9
    assert isinstance(cost, float)


def test_weightless_parcel():
    with pytest.raises(ValueError):
        shipping_cost(0)
"""
CHECKOUT = """\
from orders import order_total, shipping_cost


def summary(cart):
    postage = shipping_cost(cart.weight)
    return {"postage": postage, "due": order_total(cart.lines)}
"""
SHOP = {"orders.py": ORDERS, "tests/test_orders.py": TESTS, "checkout.py": CHECKOUT}

REQUEST = "apply_discount takes off the percent as if it were an amount, please fix"
FIX = [("price - percent", "price * (1 - percent / 100)")]


def between(first, last=None, text=ORDERS):
    """The text from `first` up to, but without, `last`."""
    start = text.index(first)
    return text[start : text.index(last, start) if last else None]


SHIPPING = between("def shipping_cost", "@retry")
RESERVE = between("@retry", "def order_total")
