import { App, Button, Form, Input, Popconfirm, Select, Table } from "antd";
import dayjs from "dayjs";
import { useEffect, useState } from "react";
import { CATEGORIES, categoryName } from "../categories";
import { request } from "../request";

const yuan = (price) => `¥${price.toLocaleString("zh-CN", { minimumFractionDigits: 2 })}`;
const shorten = (text) => (text?.length > 6 ? `${text.slice(0, 6)}…` : text);

export default function Products() {
  const { message } = App.useApp();
  const [form] = Form.useForm();
  const [products, setProducts] = useState([]);
  const [selected, setSelected] = useState([]);

  async function load() {
    const { q = "", category = "" } = form.getFieldsValue();
    const page = await request(`/products?${new URLSearchParams({ q, category })}`);
    setProducts(page.items);
    setSelected([]);
  }

  useEffect(() => {
    load();
  }, []);

  function reset() {
    form.resetFields();
    load();
  }

  async function remove(id) {
    await request(`/products/${id}`, "DELETE");
    message.success("已删除");
    await load();
  }

  async function removeSelected() {
    await request("/products/bulk-delete", "POST", { ids: selected });
    message.success(`已删除 ${selected.length} 件商品`);
    await load();
  }

  const columns = [
    { title: "名称", dataIndex: "name" },
    { title: "分类", dataIndex: "category", render: categoryName },
    { title: "价格", dataIndex: "price", render: yuan, sorter: (a, b) => a.price - b.price },
    { title: "上市日期", dataIndex: "released_on", render: (day) => day && dayjs(day).format("YYYY年M月D日") },
    { title: "简介", dataIndex: "description", render: shorten },
    {
      title: "操作",
      render: (_, product) => (
        <Popconfirm title="确定删除这件商品？" onConfirm={() => remove(product.id)}>
          <Button type="link" danger>删除</Button>
        </Popconfirm>
      ),
    },
  ];

  return (
    <>
      <h2>商品列表</h2>
      <Form form={form} layout="inline" onFinish={load} style={{ marginBottom: 16, gap: 8 }}>
        <Form.Item name="q" label="关键词">
          <Input />
        </Form.Item>
        <Form.Item name="category" label="分类">
          <Select options={CATEGORIES} style={{ width: 120 }} />
        </Form.Item>
        <Button type="primary" htmlType="submit">查询</Button>
        <Button onClick={reset}>重置</Button>
        <Button danger disabled={selected.length === 0} onClick={removeSelected}>批量删除</Button>
      </Form>
      <Table
        rowKey="id"
        columns={columns}
        dataSource={products}
        pagination={false}
        rowSelection={{ selectedRowKeys: selected, onChange: setSelected }}
      />
    </>
  );
}
