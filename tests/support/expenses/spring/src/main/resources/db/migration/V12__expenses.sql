CREATE TABLE expenses (
    id ${id},
    title VARCHAR(80) NOT NULL UNIQUE,
    amount DECIMAL(12,2) NOT NULL,
    spent_on DATE NOT NULL,
    saved_at ${datetime} NOT NULL,
    category_id BIGINT,
    FOREIGN KEY (category_id) REFERENCES categories (id)
);
