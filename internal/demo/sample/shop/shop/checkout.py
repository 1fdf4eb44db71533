"""Checkout turns a cart into a paid order."""

from shop import emails, inventory, payments, shipping
from shop.cart import Cart


class EmptyCart(Exception):
    pass


def checkout(db, gateway, customer, cart: Cart):
    if not cart.items:
        raise EmptyCart()
    amount = cart.total() + shipping.cost(cart, customer.address)
    with db.transaction():
        inventory.reserve(db, cart.items)
        order = db.insert("orders", customer_id=customer.id, amount=amount)
        payments.charge(gateway, order, customer.card)
    emails.confirm(customer, order)
    return order
