"""Coupon codes take a percentage off a cart until they expire."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Coupon:
    code: str
    percent: int
    expires: date

    def discount(self, subtotal: int) -> int:
        return subtotal * self.percent // 100


def find(db, code: str) -> Coupon | None:
    row = db.one("SELECT code, percent, expires FROM coupons WHERE code = %s", [code])
    if row is None or row.expires <= date.today():
        return None
    return Coupon(*row)
