<script setup>
import { onMounted, ref } from "vue";
import OrderDialog from "../components/OrderDialog.vue";
import http from "../http";

const creating = ref(false);
const summary = ref(null);

async function load() {
  summary.value = await http.get("/summary");
}

onMounted(load);
</script>

<template>
  <h2>开单</h2>
  <p v-if="summary">共 {{ summary.orders }} 张订单，合计 {{ Number(summary.revenue).toFixed(2) }} 元</p>
  <el-button data-testid="order-new" type="primary" @click="creating = true">新建订单</el-button>
  <OrderDialog v-model="creating" @saved="load" />
</template>
