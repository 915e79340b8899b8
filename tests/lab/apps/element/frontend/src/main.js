import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import zhCn from "element-plus/es/locale/lang/zh-cn";
import { createApp } from "vue";
import { createRouter, createWebHistory } from "vue-router";
import App from "./App.vue";

const routes = [
  { path: "/", redirect: "/orders" },
  { path: "/orders", component: () => import("./pages/OrderList.vue") },
  { path: "/booking", component: () => import("./pages/Booking.vue") },
  { path: "/customers", component: () => import("./pages/CustomerList.vue") },
  { path: "/customers/:id", component: () => import("./pages/CustomerDetail.vue"), props: true },
  { path: "/ports", component: () => import("./pages/PortList.vue") },
];

createApp(App)
  .use(createRouter({ history: createWebHistory(), routes }))
  .use(ElementPlus, { locale: zhCn })
  .mount("#app");
