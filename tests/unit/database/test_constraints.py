import pytest

from ciharness.database.constraints import Expression


@pytest.mark.parametrize(
    ("dialect", "check", "rules"),
    [
        ("postgresql", "(s)::text = ANY ((ARRAY['a'::varchar, 'b''c'::varchar])::text[])", [("s", "in", ("a", "b'c"))]),
        ("postgresql", "char_length(TRIM(BOTH FROM n)) >= 3", [("n", "length>=", ("3",))]),
        ("postgresql", "x > '-5'::integer AND 9 >= x", [("x", ">", ("-5",)), ("x", "<=", ("9",))]),
        ("mysql", "(`S` in (_utf8mb4'a',_utf8mb4'or'))", [("s", "in", ("a", "or"))]),
        ("mysql", "(`n` between -(5) and 4)", [("n", ">=", ("-5",)), ("n", "<=", ("4",))]),
        ("sqlite", "a IS NULL OR (a == 1 OR a = 2)", [("a", "in", ("1", "2"))]),
        ("sqlite", "a IS NOT NULL OR a = 2", []),
        ("sqlite", "a = 1 OR b = 2", []),
        ("sqlite", "a NOT IN (1, 2) AND NOT b > 3 AND c > d", []),
        ("sqlite", "a ((( '", []),
    ],
)
def test_what_a_check_demands_of_single_columns(dialect, check, rules):
    assert Expression(check, dialect).rules() == rules


@pytest.mark.parametrize(
    ("default", "value"), [("'new'::character varying", "new"), ("(0)", "0"), ("true", "true"), ("now()", None)]
)
def test_a_default_that_is_a_plain_value(default, value):
    assert Expression(default, "postgresql").value() == value
