import { App, Button, Dropdown, Space, Switch, Tabs } from "antd";
import { useState } from "react";
import { Link } from "react-router-dom";

const TOPICS = [
  { key: "start", label: "快速上手", children: <Link to="/intake">先去登记一件商品</Link> },
  { key: "shipping", label: "发货说明", children: "订单付款后两个工作日内发货。" },
];

export default function Help() {
  const { message } = App.useApp();
  const [topic, setTopic] = useState("start");
  const [showHours, setShowHours] = useState(false);
  const actions = [
    { key: "version", label: "查看版本", onClick: () => message.info("当前版本 2.4") },
    { key: "print", label: "打印本页", onClick: () => window.print() },
  ];

  return (
    <>
      <h2>帮助中心</h2>
      <Space>
        <Dropdown menu={{ items: actions }}>
          <Button>更多</Button>
        </Dropdown>
        <Switch aria-label="显示客服时间" checked={showHours} onChange={setShowHours} />
        显示客服时间
      </Space>
      {showHours && <p>客服每天九点至十八点在线。</p>}
      <Tabs items={TOPICS} activeKey={topic} onChange={setTopic} />
    </>
  );
}
