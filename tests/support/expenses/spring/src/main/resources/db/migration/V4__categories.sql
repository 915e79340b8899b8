CREATE TABLE categories (
    id ${id},
    name VARCHAR(40) NOT NULL,
    parent_id BIGINT,
    FOREIGN KEY (parent_id) REFERENCES categories (id)
);
INSERT INTO categories (name, parent_id) VALUES ('餐饮', NULL), ('早餐', 1);
