<script setup>
import { ElMessage } from "element-plus";
import { onMounted, ref } from "vue";
import http from "../http";

const props = defineProps({ id: String });
const customer = ref(null);
const moving = ref(false);
const city = ref("");

onMounted(async () => {
  customer.value = await http.get(`/customers/${props.id}`);
  city.value = customer.value.city;
});

async function saveCity() {
  customer.value = await http.put(`/customers/${props.id}`, { city: city.value });
  moving.value = false;
  ElMessage.success("保存成功");
}
</script>

<template>
  <template v-if="customer">
    <el-descriptions :title="customer.name" :column="1">
      <el-descriptions-item label="邮箱">{{ customer.email }}</el-descriptions-item>
      <el-descriptions-item label="城市">{{ customer.city }}</el-descriptions-item>
    </el-descriptions>
    <el-space>
      <el-button @click="moving = true">修改城市</el-button>
      <router-link to="/customers">返回列表</router-link>
    </el-space>
  </template>
  <el-drawer v-model="moving" title="修改城市">
    <el-form @submit.prevent="saveCity">
      <el-form-item label="城市">
        <el-input v-model="city" maxlength="80" />
      </el-form-item>
      <el-button type="primary" native-type="submit">保存</el-button>
    </el-form>
  </el-drawer>
</template>
