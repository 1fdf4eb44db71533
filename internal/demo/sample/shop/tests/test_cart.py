from datetime import date

from shop.cart import Cart, Item
from shop.coupons import Coupon


def test_a_coupon_lowers_the_total():
    cart = Cart([Item("mug", 1200, 2, 350)], Coupon("TEN", 10, date.max))
    assert cart.total() == 2160
