<script setup>
import { ElMessage, ElMessageBox } from "element-plus";
import { onMounted, reactive, ref } from "vue";
import http from "../http";
import { STATUSES } from "../statuses";

const orders = ref([]);
const filters = reactive({ q: "", status: "" });
const sorting = ref({});

const yuan = (row) => row.total.toLocaleString("zh-CN", { style: "currency", currency: "CNY" });
const dueDay = (row) => row.due_on?.replaceAll("-", "/");

async function load() {
  orders.value = (await http.get("/orders", { ...filters, ...sorting.value })).items;
}

function reset() {
  Object.assign(filters, { q: "", status: "" });
  load();
}

function sort({ prop, order }) {
  sorting.value = order ? { sort: prop, order: order === "ascending" ? "asc" : "desc" } : {};
  load();
}

async function remove(order) {
  if (!(await ElMessageBox.confirm("删除后无法恢复，是否继续？", "提示").catch(() => false))) return;
  await http.delete(`/orders/${order.id}`);
  await load();
  ElMessage.success("已删除");
}

onMounted(load);
</script>

<template>
  <h2>订单列表</h2>
  <el-form inline @submit.prevent>
    <el-form-item label="标题">
      <el-input v-model="filters.q" @keyup.enter="load" />
    </el-form-item>
    <el-form-item label="状态">
      <el-select v-model="filters.status" style="width: 120px">
        <el-option v-for="(label, value) in STATUSES" :key="value" :value="value" :label="label" />
      </el-select>
    </el-form-item>
    <el-form-item>
      <el-button data-testid="order-search" type="primary" @click="load">搜索</el-button>
      <el-button data-testid="order-reset" @click="reset">重置</el-button>
    </el-form-item>
  </el-form>
  <el-table :data="orders" @sort-change="sort">
    <el-table-column prop="title" label="标题" show-overflow-tooltip />
    <el-table-column label="状态" :formatter="(row) => STATUSES[row.status]" />
    <el-table-column prop="total" label="金额" sortable="custom" :formatter="yuan" />
    <el-table-column label="交货日期" :formatter="dueDay" />
    <el-table-column label="操作">
      <template #default="{ row }">
        <el-button data-testid="order-delete" link type="danger" @click="remove(row)">删除</el-button>
      </template>
    </el-table-column>
  </el-table>
</template>
