import { Button, Descriptions, Drawer, Table } from "antd";
import { useEffect, useState } from "react";
import { request } from "../request";

export default function Ports() {
  const [current, setCurrent] = useState(1);
  const [page, setPage] = useState({ items: [], total: 0 });
  const [port, setPort] = useState(null);

  useEffect(() => {
    request(`/ports?page=${current}&size=6`).then(setPage);
  }, [current]);

  const columns = [
    { title: "港口", dataIndex: "name" },
    { title: "操作", render: (_, row) => <a onClick={() => setPort(row)}>详情</a> },
  ];

  return (
    <>
      <h2>发货港口</h2>
      <Table
        rowKey="id"
        columns={columns}
        dataSource={page.items}
        pagination={{ current, pageSize: 6, total: page.total, onChange: setCurrent }}
      />
      <Drawer title="港口详情" open={port !== null} onClose={() => setPort(null)}>
        {port && (
          <>
            <Descriptions column={1}>
              <Descriptions.Item label="名称">{port.name}</Descriptions.Item>
              <Descriptions.Item label="泊位">{`${port.berths} 个`}</Descriptions.Item>
            </Descriptions>
            <Button onClick={() => navigator.clipboard.writeText(port.name)}>复制名称</Button>
          </>
        )}
      </Drawer>
    </>
  );
}
