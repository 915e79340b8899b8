<!-- A sound page in the style of most generated apps, with the widgets that the lab's own pages leave out. -->
<script setup>
import { ElMessage, ElMessageBox } from "element-plus";
import { computed, onMounted, reactive, ref } from "vue";
import http from "../http";

const STATUS = { open: "待付款", paid: "已付款", shipped: "已发货" };
const orders = ref([]);
const customers = ref([]);
const query = reactive({ q: "", status: "", month: "", range: null });
const applied = ref({ ...query });
const page = ref(1);
const size = ref(10);
const visible = ref(false);
const formRef = ref();
const blank = () => ({ id: null, title: "", customer_id: null, due_on: "", status: "open", note: "", lines: [] });
const form = ref(blank());
const rules = {
  title: [{ required: true, message: "请输入标题", trigger: "blur" }],
  customer_id: [{ required: true, message: "请选择客户", trigger: "change" }],
};
const shown = computed(() => {
  const { month, range } = applied.value;
  return orders.value.filter(({ due_on }) => due_on.startsWith(month ?? "") && (!range || (range[0] <= due_on && due_on <= range[1])));
});
const total = computed(() => form.value.lines.reduce((sum, line) => sum + line.stock * line.price, 0));

async function load() {
  orders.value = (await http.get("/orders", { q: query.q, status: query.status ?? "" })).items;
  applied.value = { ...query };
}
function reset() {
  Object.assign(query, { q: "", status: "", month: "", range: null });
  load();
}
function open(order) {
  form.value = { ...blank(), ...order };
  visible.value = true;
}
async function save() {
  await formRef.value.validate();
  const { id, lines, ...order } = form.value;
  if (!id && !lines.length) return ElMessage.warning("请至少添加一条明细");
  for (const line of lines) await http.post("/products", line);
  await (id ? http.put(`/orders/${id}`, order) : http.post("/orders", { ...order, total: total.value }));
  ElMessage.success("保存成功");
  visible.value = false;
  load();
}
async function advance(order, status) {
  await ElMessageBox.confirm("确定要继续吗？", "提示", { type: "warning" });
  await http.put(`/orders/${order.id}`, { status });
  ElMessage.success("操作成功");
  load();
}
async function reject(order) {
  const { value } = await ElMessageBox.prompt("请输入退回原因", "退回", { inputPattern: /\S/ });
  await http.put(`/orders/${order.id}`, { status: "open", note: value });
  load();
}
async function remove(order) {
  if (order.status !== "open") return ElMessage.error("只有待付款的订单才能删除");
  await http.delete(`/orders/${order.id}`);
  load();
}
function exportCsv() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([shown.value.map((order) => order.title).join("\n")]));
  link.download = "orders.csv";
  link.click();
}
onMounted(async () => {
  customers.value = (await http.get("/customers")).items;
  await load();
});
</script>

<template>
  <el-card>
    <el-form inline>
      <el-form-item label="标题"><el-input v-model="query.q" clearable /></el-form-item>
      <el-form-item label="状态">
        <el-select v-model="query.status" clearable style="width: 120px">
          <el-option v-for="(label, value) in STATUS" :key="value" :label="label" :value="value" />
        </el-select>
      </el-form-item>
      <el-form-item label="月份"><el-date-picker v-model="query.month" type="month" value-format="YYYY-MM" /></el-form-item>
      <el-form-item label="期间"><el-date-picker v-model="query.range" type="daterange" value-format="YYYY-MM-DD" /></el-form-item>
      <el-form-item>
        <el-button type="primary" @click="load">查询</el-button>
        <el-button @click="reset">重置</el-button>
        <el-button data-testid="order-new" @click="open()">新增订单</el-button>
        <el-button @click="exportCsv">导出</el-button>
      </el-form-item>
    </el-form>
    <el-table :data="shown.slice((page - 1) * size, page * size)">
      <el-table-column prop="title" label="标题" show-overflow-tooltip />
      <el-table-column label="状态">
        <template #default="{ row }"><el-tag :type="row.status === 'open' ? 'warning' : 'success'">{{ STATUS[row.status] }}</el-tag></template>
      </el-table-column>
      <el-table-column prop="due_on" label="交期" sortable />
      <el-table-column label="操作" fixed="right" width="300">
        <template #default="{ row }">
          <el-button link :disabled="row.status === 'shipped'" @click="open(row)">编辑</el-button>
          <el-button v-if="row.status === 'open'" link @click="advance(row, 'paid')">收款</el-button>
          <el-button v-if="row.status === 'paid'" link @click="advance(row, 'shipped')">发货</el-button>
          <el-button v-if="row.status === 'shipped'" link @click="reject(row)">退回</el-button>
          <el-popconfirm title="确定删除？" @confirm="remove(row)">
            <template #reference><el-button link type="danger" :data-testid="`order-delete-${row.id}`">删除</el-button></template>
          </el-popconfirm>
        </template>
      </el-table-column>
    </el-table>
    <el-pagination v-model:current-page="page" v-model:page-size="size" :total="shown.length" layout="total, sizes, prev, pager, next, jumper" />
  </el-card>
  <el-dialog v-model="visible" :title="form.id ? '编辑订单' : '新增订单'" width="800">
    <el-form ref="formRef" :model="form" :rules="rules" label-width="80">
      <el-form-item label="订单标题" prop="title"><el-input v-model="form.title" maxlength="20" show-word-limit /></el-form-item>
      <el-form-item label="客户" prop="customer_id">
        <el-select v-model="form.customer_id" filterable data-testid="order-customer">
          <el-option v-for="customer in customers" :key="customer.id" :label="customer.name" :value="customer.id" />
        </el-select>
      </el-form-item>
      <el-form-item label="交货日期"><el-date-picker v-model="form.due_on" value-format="YYYY-MM-DD" /></el-form-item>
      <el-form-item label="付款">
        <el-radio-group v-model="form.status"><el-radio value="open">未付</el-radio><el-radio value="paid">已付</el-radio></el-radio-group>
      </el-form-item>
      <el-form-item label="备注"><el-input v-model="form.note" type="textarea" /></el-form-item>
      <el-table :data="form.lines">
        <el-table-column label="品名"><template #default="{ row }"><el-input v-model="row.name" /></template></el-table-column>
        <el-table-column label="类别">
          <template #default="{ row }">
            <el-select v-model="row.category"><el-option label="图书" value="book" /><el-option label="玩具" value="toy" /></el-select>
          </template>
        </el-table-column>
        <el-table-column label="数量"><template #default="{ row }"><el-input-number v-model="row.stock" :min="1" size="small" /></template></el-table-column>
        <el-table-column label="单价"><template #default="{ row }"><el-input-number v-model="row.price" :precision="2" size="small" /></template></el-table-column>
        <el-table-column width="70"><template #default="{ $index }"><el-button link @click="form.lines.splice($index, 1)">移除</el-button></template></el-table-column>
      </el-table>
      <el-button @click="form.lines.push({ name: '', category: 'book', stock: 1, price: 0 })">添加明细</el-button>
      <p>合计：{{ total.toFixed(2) }}</p>
    </el-form>
    <template #footer>
      <el-button @click="visible = false">取 消</el-button>
      <el-button type="primary" data-testid="order-save" @click="save">确 定</el-button>
    </template>
  </el-dialog>
  <div v-for="line in ['售前热线', '售后热线']" :key="line">{{ line }} <el-button @click="ElMessage(line)">拨打</el-button></div>
  <el-space>
    <el-button @click="ElMessage('九点上班')">须知</el-button>
    <el-button @click="ElMessage('五点下班')">须知</el-button>
  </el-space>
</template>
