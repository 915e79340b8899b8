export const STATUSES = { open: "待付款", paid: "已付款", shipped: "已发货" };
