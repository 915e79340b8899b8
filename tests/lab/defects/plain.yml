- feature: tasks
  file: frontend/tasks.js
  defects:
    add-only-appends:
      expect: {not-persisted: [Add]}
      replace:
        'await api("/tasks", "POST", task);': '$("#tasks").append(row({ ...task, done: false }));'
        "reset();\n  await load();": "reset();\n  count();"
    optional-field-dropped:
      expect: {not-persisted: [Add]}
      replace: {'"POST", task)': '"POST", { title: task.title })'}
    delete-only-hides:
      expect: {not-persisted: [Remove, ×]}
      replace: {'await api(`/tasks/${task.id}`, "DELETE");': ''}
    checkbox-unheard:
      expect: {dead-control: [Done], not-persisted: [Done]}
      replace: {'addEventListener("change"': 'addEventListener("changed"'}
    wrong-method:
      expect: {request-failed: [Done]}
      replace: {'"PUT"': '"POST"'}
    every-row-shows-first-owner:
      expect: {sentinel-mismatch: []}
      replace:
        'function row(task) {': 'function row(task, _, tasks) {'
        'textContent = task.owner': 'textContent = tasks[0].owner'
    undefined-count:
      expect: {binding-garbage: []}
      replace: {'.length} left': '.size} left'}

- feature: ports
  file: frontend/ports.js
  defects:
    sort-arrow-only:
      expect: {dead-control: [Berths, by-berths]}
      replace: {'matching.sort(': 'matching.toSorted('}
    filter-unheard:
      expect: {dead-control: [filter]}
      replace: {'$("#filter").addEventListener("input", () => turnTo(0));': ''}
    page-label-moves-rows-stay:
      expect: {dead-control: [Next, Previous]}
      replace: {'slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE)': 'slice(0, PAGE_SIZE)'}
    previous-dead-once-enabled:
      expect: {dead-control: [Previous]}
      replace: {'turnTo(page - 1)': 'turnTo(page)'}

- feature: home
  file: frontend/home.js
  defects:
    dead-beside-clock-and-polling:
      expect: {dead-control: [import]}
      replace: {'() => $("#file").click()': '() => $("#file").click'}
    class-without-style:
      expect: {dead-control: [theme]}
      replace: {'toggle("dark")': 'toggle("dark-theme")'}
    delayed-exception:
      expect: {js-error: [remind]}
      replace: {'notify("Time to': 'notice("Time to'}

- feature: home
  file: frontend/index.html
  defects:
    link-to-missing-page:
      expect: {broken-link: [Ports]}
      replace: {'href="/ports.html"': 'href="/port.html"'}
