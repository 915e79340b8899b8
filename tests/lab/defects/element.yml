- feature: orders
  file: frontend/src/pages/OrderList.vue
  defects:
    sort-event-unheard:
      expect: {dead-control: [金额]}
      replace: {' @sort-change="sort"': ''}
    sort-ignored-by-server:
      expect: {dead-control: [金额]}
      backend: {'rows.order_by(key.desc() if query.get("order") == "desc" else key)': 'rows.order_by(table.c.id)'}
    handler-misspelt:
      expect: {dead-control: [order-reset]}
      replace: {'@click="reset"': '@click="resetFilters"'}
    delete-not-committed:
      expect: {not-persisted: [order-delete, 确定]}
      backend: {"    db.commit()\n    return {\"deleted\"": '    return {"deleted"'}
    delete-empties-the-table:
      expect: {wrong-write: [order-delete, 确定]}
      backend: {'table.delete().where(table.c.id.in_(row_ids))': 'table.delete()'}
    delete-sends-undefined:
      expect: {request-failed: [order-delete, 确定]}
      replace: {'${order.id}': '${order.orderId}'}
    column-prop-misspelt:
      expect: {sentinel-mismatch: []}
      replace: {'prop="title"': 'prop="name"'}
    invalid-date:
      expect: {binding-garbage: []}
      replace: {'row.due_on?.replaceAll("-", "/")': 'new Date(row.dueOn).toLocaleDateString()'}

- feature: booking
  file: frontend/src/components/OrderDialog.vue
  defects:
    optional-field-dropped-by-server:
      expect: {not-persisted: [order-save]}
      backend: {'name != "id"': 'name not in ("id", "note")'}
    input-without-model:
      expect: {dead-control: [备注], not-persisted: [order-save]}
      replace: {'v-model="form.note"': ':model-value="form.note"'}
    amount-saved-in-cents:
      expect: {wrong-write: [order-save]}
      replace: {'{ ...form, status': '{ ...form, total: form.total * 100, status'}
    value-outside-the-enum:
      expect: {request-failed: [order-save]}
      replace: {'status: "open"': 'status: "new"'}
    form-ref-misspelt:
      expect: {js-error: [order-save]}
      replace: {'ref="formRef"': 'ref="orderForm"'}
    cancel-compares:
      expect: {dead-control: [order-cancel]}
      replace: {'@click="visible = false"': '@click="visible == false"'}

- feature: customers
  file: frontend/src/pages/CustomerList.vue
  defects:
    switch-only-toasts:
      expect: {not-persisted: [贵宾]}
      replace: {'await http.put(`/customers/${customer.id}`, { vip: customer.vip });': ''}
    dead-dropdown-item:
      expect: {dead-control: [复制邮箱]}
      replace: {'@click="copyEmail(row)"': 'command="copy"'}
    swapped-columns:
      expect: {sentinel-mismatch: []}
      replace:
        'prop="name" label="姓名"': 'prop="city" label="姓名"'
        'prop="city" label="城市"': 'prop="name" label="城市"'

- feature: customers
  file: frontend/src/pages/CustomerDetail.vue
  defects:
    drawer-saves-in-memory:
      expect: {not-persisted: [保存]}
      replace: {'customer.value = await http.put(`/customers/${props.id}`, { city: city.value });': 'customer.value.city = city.value;'}
    link-to-blank-page:
      expect: {broken-link: [返回列表]}
      replace: {'to="/customers"': 'to="/customer-list"'}

- feature: ports
  file: frontend/src/pages/PortList.vue
  defects:
    pager-moves-rows-stay:
      expect: {dead-control: ["1", "2", 第1页, 第2页, 上一页, 下一页]}
      replace: {'slice((page.value - 1) * PAGE_SIZE, page.value * PAGE_SIZE)': 'slice(0, PAGE_SIZE)'}
    dead-pointer-in-tab:
      expect: {dead-control: [统计口径]}
      replace: {' @click="explained = !explained"': ''}
    nan-in-second-tab:
      expect: {binding-garbage: []}
      replace: {'sum + port.berths': 'sum + port.berth'}
    load-answers-404:
      expect: {request-failed: []}
      replace: {'http.get("/ports")': 'http.get("/port")'}
    placeholder-left:
      expect: {stub-left: []}
      replace: {'<h2>港口</h2>': '<h2>港口</h2><el-empty data-fe-stub="ports" description="开发中" />'}
