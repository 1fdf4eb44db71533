"""Shipping costs by country and weight."""

FREE_FROM = 5000
RATES = {"DE": 490, "FR": 690, "NL": 590}
PER_EXTRA_KILO = 120


def cost(cart, address) -> int:
    if cart.total() > FREE_FROM:
        return 0
    kilos = sum(item.grams * item.quantity for item in cart.items) // 1000
    return RATES[address.country] + kilos * PER_EXTRA_KILO
