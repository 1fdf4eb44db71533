"""The emails that a customer gets about an order."""

from shop import mailer


def confirm(customer, order) -> None:
    mailer.send(
        to=customer.email,
        subject=f"Your order {order.id}",
        text=f"Thank you. We have charged {order.amount / 100} EUR.",
    )
