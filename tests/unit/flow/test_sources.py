"""The flow and the gate read a feature's `sources` alike."""

import pytest

from ciharness.model.paths import among


@pytest.mark.parametrize(
    ("source", "covered"),
    [
        ("web/pages/Orders.jsx", True),
        ("./web/pages", True),
        ("web/pages/", True),
        ("web/pages/*.jsx", True),
        ("web/pages/**/*.jsx", True),
        ("web/**/Orders.jsx", True),
        ("web/page", False),
        ("web/pages/Order", False),
        ("web/pages/**/*.vue", False),
    ],
)
def test_a_source_is_a_file_a_folder_or_a_glob(source, covered):
    assert among("web/pages/Orders.jsx", [source]) is covered
