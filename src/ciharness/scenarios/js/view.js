// The visible page as a tree of elements and text. What it means is decided in view.py.
() => {
  const FIELD = "input,textarea,select,[role=combobox],.el-select,.ant-select,.el-cascader,[contenteditable=true]";
  const UNREAD = "script,style,noscript,template,svg,[role=listbox],[role=tooltip]:not(:has(button)),.ant-select-dropdown,.ant-picker-dropdown,.el-select__popper,.el-picker__popper";
  const HEADING = "thead th,thead td,[role=columnheader],tr:first-child:not(:has(td)) th";
  const MARKS = Object.entries({
    row: "tr,[role=row]",
    cell: "td,th,[role=cell],[role=gridcell],[role=rowheader]",
    heading: HEADING,
    foot: "tfoot,.el-table__footer-wrapper",
    table: "table,[role=table],[role=grid]",
    item: "li,article,[role=listitem],[role=article],[role=treeitem]",
    control: "button,a[href],[role=button],[role=tab],[role=menuitem]",
    chrome: "nav,aside:not(main *),[role=navigation],[role=menu],[role=menubar],[role=tablist],[role=banner],header:has(nav),.el-menu,.el-header,.ant-layout-header,[class*=pagina i],[class*=breadcrumb i]",
    toast: ".el-message,.el-notification,.ant-message,.ant-notification,.MuiSnackbar-root,[class*=toast i],[data-sonner-toast]",
    alert: "[role=alert]",
    dialog: "dialog,[role=dialog],[role=alertdialog]",
    question: "[role=alertdialog],.el-message-box,.el-popconfirm,.ant-popconfirm,.ant-modal-confirm",
    page: "main,h1,form",
    busy: "[aria-busy=true],.el-loading-mask,.ant-spin-spinning,.ant-skeleton,.el-skeleton,.MuiSkeleton-root,.MuiCircularProgress-indeterminate,.spinner",
    field: FIELD,
  });
  const ANY_MARK = MARKS.map(([, selector]) => selector).join();
  const edges = (element) => {
    const box = element.getBoundingClientRect();
    return [box.left, box.right];
  };

  // By position, which also holds for merged cells and for libraries that put the headings in a table of their own.
  const headings = new Map();
  function headingOf(cell) {
    const table = cell.closest("table,[role=table],[role=grid]") ?? cell.parentElement.parentElement;
    if (!headings.has(table)) {
      const holder = table.querySelector(HEADING) ? table : (table.closest(".el-table,.ant-table,.vxe-table") ?? table);
      headings.set(table, [...holder.querySelectorAll(HEADING)].map((heading) => [heading, ...edges(heading)]));
    }
    const [left, right] = edges(cell);
    const above = headings.get(table).findLast(([, from, to]) => Math.abs(from - left) + Math.abs(to - right) < 12);
    return above?.[0].innerText.replace(/\s+/g, " ").trim() ?? "";
  }

  function isRed(colour) {
    const parts = colour.match(/[\d.]+/g)?.map(Number) ?? [];
    if (colour.startsWith("oklch")) return parts[1] > 0.12 && parts[2] < 40;
    return colour.startsWith("rgb") && parts[0] > 150 && parts[0] > 1.7 * Math.max(parts[1], parts[2]);
  }

  function read(element) {
    if (element.matches(UNREAD)) return null;
    const style = getComputedStyle(element);
    if (style.display !== "contents" && !element.checkVisibility({ visibilityProperty: true })) return null;
    const clipped = style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display) && element !== document.body;
    if (clipped && (element.clientHeight <= 1 || element.clientWidth <= 1)) return null;
    const marks = element.matches(ANY_MARK) ? MARKS.filter(([, selector]) => element.matches(selector)).map(([mark]) => mark) : [];
    const spaced = ["marginLeft", "marginRight", "paddingLeft"].some((side) => parseFloat(style[side]) > 0);
    if (style.display === "inline" && !spaced && !marks.length && element.localName !== "br") marks.push("inline");
    if (style.boxShadow !== "none" || (parseFloat(style.borderBottomWidth) > 0 && style.borderBottomStyle !== "none")) marks.push("boxed");
    if (isRed(style.color)) marks.push("red");
    const children = element.matches("select,textarea") ? [] : [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
    return {
      ref: __ciharnessRef(element),
      tag: element.localName,
      classes: element.getAttribute("class") ?? "",
      marks,
      heading: marks.includes("cell") ? headingOf(element) : "",
      children: children
        .map((node) => (node.nodeType === Node.TEXT_NODE ? node.data.toWellFormed() : node.nodeType === Node.ELEMENT_NODE ? read(node) : null))
        .filter(Boolean),
    };
  }
  return JSON.stringify(document.body && read(document.body));
}
