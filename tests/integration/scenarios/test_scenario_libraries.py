"""Given values go into, and come back from, the widgets of real component libraries."""

import pytest

from ciharness.app.config import load_app
from ciharness.model.app_file import APP_FILE
from ciharness.scenarios.run import run_scenarios
from tests.support import lab
from tests.support.desk import scenario

STEPS = {
    "antd": """open: /intake
        press: 新增商品
        press: 保存
        expect_refused: true
        fill: {名称: 张三丰传, 分类: 食品, 价格: 1237.5, 上市日期: 2031-02-04}
        press: 保存
        expect_value: {在售商品: 1}
        open: /products
        expect_row: {with: 张三丰传, has: {分类: 食品, 价格: 1237.50, 上市日期: 2031-02-04}}
        expect_no_row: {with: 张三}
        press: {name: 删除, row: 张三丰传}
        expect_count: {is: 0}""",
    "element": """request: {method: POST, path: /api/customers, body: {name: 李四, email: li@example.com, city: 上海}}
        expect_status: 2xx
        open: /booking
        press: 新建订单
        fill: {标题: 纸箱, 客户: 李四, 金额: 37.5, 交货日期: $(today+45)}
        press: 保存
        open: /orders
        expect_row: {with: 纸箱, has: {金额: 37.50, 交货日期: $(today+45)}}
        press: {name: 删除, row: 纸箱}
        expect_no_row: {with: 纸箱}""",
    "shadcn": """request: {method: POST, path: /api/customers, body: {name: Ada, email: ada@example.com, city: Oslo}}
        open: /orders
        press: New order
        fill: {Title: Crates, Total: 37.5, Status: Paid, Buyer: Ada, Due on: $(today+45)}
        press: Save
        expect_row: {with: [Crates, 37.50, Paid, $(today+45)]}
        press: {name: Delete, row: Crates}
        expect_no_row: {with: Crates}""",
}


@pytest.mark.long
@pytest.mark.parametrize("app", STEPS)
def test_a_record_is_added_read_and_deleted(app, tmp_path):
    with lab.lab_app(app) as root:
        [result] = run_scenarios(load_app(root / APP_FILE), root, [scenario(STEPS[app])], tmp_path)
    assert result.status == "passed", (result.step, result.actual, result.requests)
