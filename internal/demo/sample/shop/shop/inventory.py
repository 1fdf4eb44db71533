"""Stock levels, and the reservations that a checkout makes."""


class OutOfStock(Exception):
    pass


def reserve(db, items) -> None:
    for item in items:
        stock = db.one("SELECT available FROM stock WHERE sku = %s", [item.sku])
        if stock.available < item.quantity:
            raise OutOfStock(item.sku)
        db.run("UPDATE stock SET available = available - %s WHERE sku = %s", [item.quantity, item.sku])


def import_csv(db, rows) -> None:
    for sku, available in rows:
        db.run("UPDATE stock SET available = %s WHERE sku = %s", [int(available), sku])
