<script setup>
import { ElMessage } from "element-plus";
import { onMounted, reactive, ref } from "vue";
import http from "../http";

const visible = defineModel();
const emit = defineEmits(["saved"]);
const formRef = ref();
const customers = ref([]);
const form = reactive({ title: "", customer_id: null, total: null, due_on: "", note: "" });
const required = { required: true, message: "此项必填" };
const rules = { title: required, customer_id: required, total: required };

onMounted(async () => {
  customers.value = (await http.get("/customers")).items;
});

async function save() {
  if (!(await formRef.value.validate().catch(() => false))) return;
  try {
    await http.post("/orders", { ...form, status: "open" });
  } catch (error) {
    ElMessage.error(error.message);
    return;
  }
  ElMessage.success("保存成功");
  formRef.value.resetFields();
  visible.value = false;
  emit("saved");
}
</script>

<template>
  <el-dialog v-model="visible" title="新建订单" width="480">
    <el-form ref="formRef" :model="form" :rules="rules" label-width="90">
      <el-form-item label="标题" prop="title">
        <el-input v-model="form.title" maxlength="80" />
      </el-form-item>
      <el-form-item label="客户" prop="customer_id">
        <el-select v-model="form.customer_id">
          <el-option v-for="customer in customers" :key="customer.id" :value="customer.id" :label="customer.name" />
        </el-select>
      </el-form-item>
      <el-form-item label="金额" prop="total">
        <el-input-number v-model="form.total" :min="0" :max="999999" :precision="2" :controls="false" />
      </el-form-item>
      <el-form-item label="交货日期" prop="due_on">
        <el-date-picker v-model="form.due_on" value-format="YYYY-MM-DD" />
      </el-form-item>
      <el-form-item label="备注" prop="note">
        <el-input v-model="form.note" type="textarea" />
      </el-form-item>
    </el-form>
    <template #footer>
      <el-button data-testid="order-cancel" @click="visible = false">取消</el-button>
      <el-button data-testid="order-save" type="primary" @click="save">保存</el-button>
    </template>
  </el-dialog>
</template>
