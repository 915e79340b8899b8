- feature: products
  file: frontend/src/pages/Products.jsx
  defects:
    sorter-without-comparison:
      expect: {dead-control: [价格]}
      replace: {'sorter: (a, b) => a.price - b.price': 'sorter: true'}
    search-does-not-submit:
      expect: {dead-control: [查询]}
      replace: {' htmlType="submit"': ''}
    select-left-out-of-query:
      expect: {dead-control: [分类]}
      replace: {'URLSearchParams({ q, category })': 'URLSearchParams({ q })'}
    reset-without-handler:
      expect: {dead-control: [重置]}
      replace: {' onClick={reset}': ''}
    bulk-delete-only-hides:
      expect: {not-persisted: [批量删除]}
      replace:
        'await request("/products/bulk-delete", "POST", { ids: selected });': 'setProducts(products.filter((product) => !selected.includes(product.id)));'
        "件商品`);\n    await load();": "件商品`);\n    setSelected([]);"
    bulk-action-never-enabled:
      expect: {dead-control: [批量删除]}
      replace: {'disabled={selected.length === 0}': 'disabled={!selected.size}'}
    delete-calls-wrong-path:
      expect: {request-failed: [删除, 确定]}
      replace: {'`/products/${id}`': '`/product/${id}`'}
    date-a-month-off:
      expect: {sentinel-mismatch: []}
      replace: {'dayjs(day).format("YYYY年M月D日")': '`${dayjs(day).year()}年${dayjs(day).month()}月${dayjs(day).date()}日`'}
    first-row-dropped:
      expect: {sentinel-mismatch: []}
      replace: {'setProducts(page.items)': 'setProducts(page.items.slice(1))'}

- feature: intake
  file: frontend/src/pages/Intake.jsx
  defects:
    toast-without-request:
      expect: {not-persisted: [保存]}
      replace: {'await request("/products", "POST", product);': 'await Promise.resolve(product);'}
    date-under-wrong-key:
      expect: {not-persisted: [保存]}
      replace: {'{ ...values, released_on: values': '{ ...values, released_on: undefined, releasedOn: values'}
    select-value-overwritten:
      expect: {not-persisted: [保存]}
      replace: {'{ ...values, released_on': '{ ...values, category: "book", released_on'}
    field-name-misspelt:
      expect: {not-persisted: [保存]}
      replace: {'name="description"': 'name="desc"'}
    date-format-breaks-server:
      expect: {request-failed: [保存]}
      replace: {'"YYYY-MM-DD"': '"YYYY/MM/DD"'}
    dialog-never-opens:
      expect: {dead-control: [新增商品]}
      replace: {'onClick={() => setOpen(true)}': 'onClick={() => setOpen(open)}'}

- feature: ports
  file: frontend/src/pages/Ports.jsx
  defects:
    pager-moves-rows-stay:
      expect: {dead-control: ["1", "2", 上一页, 下一页]}
      replace: {'}, [current]);': '}, []);'}
    dead-button-in-drawer:
      expect: {dead-control: [复制名称]}
      replace: {'navigator.clipboard.writeText(port.name)': 'console.info(port.name)'}
    undefined-in-drawer:
      expect: {binding-garbage: []}
      replace: {'${port.berths}': '${port.berthCount}'}

- feature: help
  file: frontend/src/pages/Help.jsx
  defects:
    dead-menu-item:
      expect: {dead-control: [查看版本]}
      replace: {'onClick: () => message.info("当前版本 2.4")': 'onClick: () => {}'}
    tabs-stuck:
      expect: {dead-control: [发货说明]}
      replace: {' onChange={setTopic}': ''}
    link-in-tab-to-nowhere:
      expect: {broken-link: [先去登记一件商品]}
      replace: {'to="/intake"': 'to="/products/new"'}
    menu-item-throws:
      expect: {js-error: [打印本页]}
      replace: {'window.print()': 'window.printPage()'}
