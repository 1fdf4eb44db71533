"""A customer's cart, and its total in cents."""

from dataclasses import dataclass, field

from shop.coupons import Coupon


@dataclass
class Item:
    sku: str
    price: int
    quantity: int
    grams: int


@dataclass
class Cart:
    items: list[Item] = field(default_factory=list)
    coupon: Coupon | None = None

    def add(self, item: Item) -> None:
        for held in self.items:
            if held.sku == item.sku:
                held.quantity += item.quantity
                return
        self.items.append(item)

    def subtotal(self) -> int:
        return sum(item.price * item.quantity for item in self.items)

    def total(self) -> int:
        discount = self.coupon.discount(self.subtotal()) if self.coupon else 0
        return self.subtotal() - discount
