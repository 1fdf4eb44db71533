"""Card charges and refunds, through the payment gateway."""

import hashlib
import hmac


class Declined(Exception):
    pass


def charge(gateway, order, card) -> str:
    answer = gateway.post("/charges", amount=order.amount, card=card, timeout=10)
    if answer.status != "paid":
        raise Declined(answer.reason)
    return answer.id


def refund(gateway, order) -> None:
    gateway.post("/refunds", charge=order.charge_id, amount=order.amount)


def is_signed(key: bytes, body: bytes, signature: str) -> bool:
    """Checks a webhook of the gateway."""
    expected = hmac.new(key, body, hashlib.sha256).hexdigest()
    return hmac.compare_digest(expected, signature)
