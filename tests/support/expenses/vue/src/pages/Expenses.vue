<script setup>
import { ElMessage } from 'element-plus'
import { reactive, ref } from 'vue'
import { api } from '../api.js'

const rows = ref([])
const form = ref()
const expense = reactive({ title: '', amount: null, spentOn: '' })
const load = async () => (rows.value = await api.get('/expenses'))
load()

async function save() {
  if (!(await form.value.validate().catch(() => false))) return
  await api.post('/expenses', expense).then(load, ({ message }) => ElMessage.error(message))
}
</script>

<template>
  <h1>Expenses</h1>
  <el-form ref="form" :model="expense" inline>
    <el-form-item label="Title" prop="title" required>
      <el-input v-model="expense.title" data-testid="title" />
    </el-form-item>
    <el-form-item label="Amount" prop="amount" required>
      <el-input-number v-model="expense.amount" :precision="2" :controls="false" data-testid="amount" />
    </el-form-item>
    <el-form-item label="Date" prop="spentOn" required data-testid="spent-on">
      <el-date-picker v-model="expense.spentOn" value-format="YYYY-MM-DD" />
    </el-form-item>
    <el-form-item><el-button type="primary" data-testid="save" @click="save">Save</el-button></el-form-item>
  </el-form>
  <el-table :data="rows">
    <el-table-column prop="title" label="Title" />
    <el-table-column prop="amount" label="Amount" />
    <el-table-column prop="spentOn" label="Date" />
  </el-table>
</template>
