<script setup>
import { computed, onMounted, ref } from "vue";
import http from "../http";

const PAGE_SIZE = 6;
const ports = ref([]);
const page = ref(1);
const tab = ref("list");
const explained = ref(false);
const shown = computed(() => ports.value.slice((page.value - 1) * PAGE_SIZE, page.value * PAGE_SIZE));
const berths = computed(() => ports.value.reduce((sum, port) => sum + port.berths, 0));

onMounted(async () => {
  ports.value = (await http.get("/ports")).items;
});
</script>

<template>
  <h2>港口</h2>
  <el-tabs v-model="tab">
    <el-tab-pane label="名录" name="list">
      <el-table :data="shown">
        <el-table-column prop="name" label="名称" />
        <el-table-column prop="berths" label="泊位" />
      </el-table>
      <el-pagination v-model:current-page="page" :page-size="PAGE_SIZE" :total="ports.length" layout="prev, pager, next" />
    </el-tab-pane>
    <el-tab-pane label="统计" name="totals">
      <p>泊位总数：{{ berths }}</p>
      <span class="hint" @click="explained = !explained">统计口径</span>
      <p v-if="explained">只计入已投入使用的泊位。</p>
    </el-tab-pane>
  </el-tabs>
</template>

<style scoped>
.hint {
  color: var(--el-color-primary);
  cursor: pointer;
}
</style>
