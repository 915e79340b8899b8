<script setup>
import { ElMessage } from "element-plus";
import { onMounted, ref } from "vue";
import { useRouter } from "vue-router";
import http from "../http";

const router = useRouter();
const customers = ref([]);

onMounted(async () => {
  customers.value = (await http.get("/customers")).items;
});

async function saveVip(customer) {
  await http.put(`/customers/${customer.id}`, { vip: customer.vip });
  ElMessage.success("已保存");
}

async function copyEmail(customer) {
  await navigator.clipboard.writeText(customer.email);
  ElMessage.success("已复制");
}
</script>

<template>
  <h2>客户</h2>
  <el-table :data="customers">
    <el-table-column prop="name" label="姓名" />
    <el-table-column prop="city" label="城市" />
    <el-table-column label="贵宾">
      <template #default="{ row }">
        <el-switch v-model="row.vip" aria-label="贵宾" @change="saveVip(row)" />
      </template>
    </el-table-column>
    <el-table-column label="操作">
      <template #default="{ row }">
        <el-dropdown trigger="click">
          <el-button link>更多</el-button>
          <template #dropdown>
            <el-dropdown-menu>
              <el-dropdown-item @click="router.push(`/customers/${row.id}`)">查看资料</el-dropdown-item>
              <el-dropdown-item @click="copyEmail(row)">复制邮箱</el-dropdown-item>
            </el-dropdown-menu>
          </template>
        </el-dropdown>
      </template>
    </el-table-column>
  </el-table>
</template>
