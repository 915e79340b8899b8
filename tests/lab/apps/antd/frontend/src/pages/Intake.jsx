import { App, Button, DatePicker, Form, Input, InputNumber, Modal, Select, Statistic } from "antd";
import { useEffect, useState } from "react";
import { CATEGORIES } from "../categories";
import { request } from "../request";

export default function Intake() {
  const { message } = App.useApp();
  const [form] = Form.useForm();
  const [open, setOpen] = useState(false);
  const [count, setCount] = useState(0);
  const recount = () => request("/summary").then((summary) => setCount(summary.products));

  useEffect(() => {
    recount();
  }, []);

  async function save(values) {
    const product = { ...values, released_on: values.released_on?.format("YYYY-MM-DD") };
    try {
      await request("/products", "POST", product);
    } catch (error) {
      message.error(error.message);
      return;
    }
    message.success("保存成功");
    form.resetFields();
    setOpen(false);
    recount();
  }

  return (
    <>
      <h2>商品入库</h2>
      <Statistic title="在售商品" value={count} />
      <Button type="primary" onClick={() => setOpen(true)}>新增商品</Button>
      <Modal title="新增商品" open={open} okText="保存" onOk={form.submit} onCancel={() => setOpen(false)}>
        <Form form={form} name="product" labelCol={{ span: 5 }} onFinish={save}>
          <Form.Item name="name" label="名称" rules={[{ required: true }]}>
            <Input maxLength={80} />
          </Form.Item>
          <Form.Item name="category" label="分类" rules={[{ required: true }]}>
            <Select options={CATEGORIES} />
          </Form.Item>
          <Form.Item name="price" label="价格" rules={[{ required: true }]}>
            <InputNumber min={0} max={999999} precision={2} controls={false} />
          </Form.Item>
          <Form.Item name="released_on" label="上市日期">
            <DatePicker />
          </Form.Item>
          <Form.Item name="description" label="简介">
            <Input.TextArea maxLength={200} />
          </Form.Item>
        </Form>
      </Modal>
    </>
  );
}
