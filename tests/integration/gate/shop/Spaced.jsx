import { Button, Card, Input, message, Select, Space } from "antd";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const options = (...values) => values.map((value) => ({ value }));
const DESKS = ["Sales", "Repairs"];

function Spaced() {
  const [query, setQuery] = useState({});
  return (
    <main>
      <Space>
        <Input placeholder="Note" value={query.note} onChange={({ target }) => setQuery({ ...query, note: target.value })} />
        <Select placeholder="Size" options={options("S", "M")} value={query.size} onChange={(size) => setQuery({ ...query, size })} />
        <Select placeholder="Colour" options={options("red", "blue")} value={query.colour} onChange={(colour) => setQuery({ ...query, colour })} />
        <Button onClick={() => message.info("Loaded")}>Reset</Button>
        <Button onClick={() => message.info("Ask at the desk")}>Help</Button>
      </Space>
      <p>{JSON.stringify(query)}</p>
      <Space>
        {DESKS.map((desk) => (
          <Card key={desk} title={desk}>
            <Button onClick={() => message.info(desk)}>Call</Button>
          </Card>
        ))}
      </Space>
    </main>
  );
}

createRoot(document.getElementById("app")).render(<Spaced />);
