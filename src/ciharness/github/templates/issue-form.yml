# It adds no label, so that a maintainer can add one to start an outsider's issue.
name: Build with ciharness / 用 ciharness 构建
description: Describe a web app, or a change to this one. / 描述一个 Web 应用，或对现有应用的改动。
title: "[ciharness] "
body:
  - type: markdown
    attributes:
      value: |
        The build starts at once if you have write access. Otherwise it starts when a maintainer adds the `ciharness` label. Later edits here change nothing; use `/ciharness amend`.

        有写权限的成员提交后，构建立即开始；其他人提交的需求，要等维护者添加 `ciharness` 标签。此后再编辑不会生效，请使用 `/ciharness amend`。
  - type: textarea
    id: requirement
    attributes:
      label: Requirement / 需求
      description: Who uses it, what they do, and what must be kept. / 谁来使用、要做什么、需要保存哪些数据。
      placeholder: |
        A to-do list: add, finish and delete items, and filter them by status.
        做一个待办清单：可以新增、完成、删除待办，按状态筛选。
    validations:
      required: true
