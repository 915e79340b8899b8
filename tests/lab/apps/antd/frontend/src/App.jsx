import { Menu, Result } from "antd";
import { lazy, Suspense } from "react";
import { Navigate, Route, Routes, useLocation, useNavigate } from "react-router-dom";

const Products = lazy(() => import("./pages/Products"));
const Intake = lazy(() => import("./pages/Intake"));
const Ports = lazy(() => import("./pages/Ports"));
const Help = lazy(() => import("./pages/Help"));

const MENU = [
  { key: "/products", label: "商品" },
  { key: "/intake", label: "入库" },
  { key: "/ports", label: "港口" },
  { key: "/help", label: "帮助" },
];

export default function App() {
  const navigate = useNavigate();
  const { pathname } = useLocation();
  if (!localStorage.getItem("access_token")) return <Result status="403" title="请先从统一门户登录" />;
  return (
    <>
      <Menu mode="horizontal" items={MENU} selectedKeys={[pathname]} onClick={({ key }) => navigate(key)} />
      <main style={{ padding: 24 }}>
        <Suspense fallback="加载中…">
          <Routes>
            <Route path="/" element={<Navigate to="/products" replace />} />
            <Route path="/products" element={<Products />} />
            <Route path="/intake" element={<Intake />} />
            <Route path="/ports" element={<Ports />} />
            <Route path="/help" element={<Help />} />
            <Route path="*" element={<Result status="404" title="页面不存在" />} />
          </Routes>
        </Suspense>
      </main>
    </>
  );
}
