"""Search of the product catalogue."""

PAGE_SIZE = 20


def search(db, words: str, page: int = 1):
    return db.all(
        "SELECT sku, name, price FROM products WHERE name ILIKE %s ORDER BY price LIMIT %s OFFSET %s",
        [f"%{words}%", PAGE_SIZE, (page - 1) * PAGE_SIZE],
    )
