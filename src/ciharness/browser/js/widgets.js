// What counts as a control, and of which kind. To support another component library, add its classes here.
const SELECT =
  ".el-select,.el-select-v2,.el-cascader,.ant-select,.MuiAutocomplete-root,.MuiSelect-select,.n-select,.arco-select,[role=combobox]:not(input)";
const PICKER = ".el-date-editor,.ant-picker,.n-date-picker,.arco-picker";
const TOGGLE =
  ".el-checkbox,.el-checkbox-button,.el-radio,.el-radio-button,.el-switch,.ant-checkbox-wrapper,.ant-radio-wrapper,.ant-radio-button-wrapper,.ant-segmented-item,.el-segmented__item,.MuiCheckbox-root,.MuiRadio-root,.MuiSwitch-switchBase,[role=checkbox],[role=switch],[role=radio]";
const EDITOR = "[contenteditable]:not([contenteditable=false])";
const STEPPER = ".el-input-number,.ant-input-number";
const SLIDER = "[role=slider]";
const SORT = "th.is-sortable,th.ant-table-column-has-sorters,.MuiTableSortLabel-root";
const TAB = "[role=tab],.el-tabs__item";
const MENU_ITEM = "[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox],.el-sub-menu__title";
const BUTTON = "button,summary,[role=button],input[type=button],input[type=submit],input[type=reset],input[type=image]";
const PAGER =
  ".el-pagination,.ant-pagination,.MuiPagination-root,.MuiTablePagination-actions,[class*=pagina i],[class*=pager i],[aria-label*=pagina i],[data-testid*=pagina i],[data-testid*=pager i]";
// The pop-up of a select or picker is part of that control.
const POPUP =
  ".el-select__popper,.el-picker__popper,.el-cascader__dropdown,.el-autocomplete__popper,.ant-select-dropdown,.ant-picker-dropdown,.MuiAutocomplete-popper,.MuiMenu-list[role=listbox],.n-select-menu,.arco-select-dropdown";
const OPTION =
  "[role=option],.ant-select-item-option,.el-select-dropdown__item,.el-cascader-node,.ant-cascader-menu-item,.ant-select-tree-title,.n-base-select-option,.arco-select-option";
const CELL =
  ".el-date-table td.available,.el-month-table td,.el-year-table td,.ant-picker-cell-in-view,.ant-picker-time-panel-cell,.n-date-panel-date,.arco-picker-cell-in-view";
const LAYER =
  "dialog,[role=dialog],[role=alertdialog],[aria-modal=true],.el-popper,.ant-popover,.ant-dropdown,.MuiPopover-paper,.MuiPopper-root";
const TOAST = ".el-message,.el-notification,.ant-message,.ant-notification,.MuiSnackbar-root,[class*=toast i]";
const TOOLTIP = "[role=tooltip],.ant-tooltip";
const ALARM =
  "[class*=error i],[class*=danger i]:not(button,a),[class*=warning i]:not(button,a),[class*=invalid i],.err";
const SHELL =
  "nav,aside,[role=navigation],[role=menubar],[role=banner],.el-menu,.el-header,.ant-menu-root:not(.ant-dropdown-menu),.ant-layout-header,.MuiAppBar-root";
const ROW = "tr,[role=row]";
const FORM_ITEM = ".el-form-item,.ant-form-item,.MuiFormControl-root,.form-item,.form-group,.form-row,.field";
// Panels that a development build adds for its developers. They are no part of the app, and lie over its controls.
const DEVTOOLS = ".tsqd-parent-container,.TanStackRouterDevtools,#tanstack_devtools,#__vue-devtools-container__,#nuxt-devtools-container,.vue-inspector-container,nextjs-portal,astro-dev-toolbar,#djDebug,#flDebug";
// Parts to which a library gives a pointer, a listener or a button's role, whether or not the app has a use for the click.
const FURNITURE = ".el-input,.ant-input-affix-wrapper,.el-scrollbar__bar,.el-upload-list__item,.ant-upload-list-item";
const UNCLICKABLE = /^(LABEL|HTML|BODY|OPTION|CANVAS|FORM)$/;
const ACTIVE = /(^|[\s_-])(active|selected|current|checked)($|\s)/;
const SHORTEST =
  /(?:at least|minimum(?: of)?) (\d{1,3}) char|(\d{1,3}) characters (?:at least|or more|minimum)|(?:至少|最少|不能?[少小]于)\D{0,3}(\d{1,3}) ?(?:个?字|位)|长度[在为]? ?(\d{1,3}) ?[到至~-]/i;
const SPINNER = "[role=progressbar],.el-loading-mask,.ant-spin-spinning,[class*=spinner i]";
const CANDIDATE = [
  SELECT,
  PICKER,
  TOGGLE,
  STEPPER,
  SLIDER,
  SORT,
  TAB,
  MENU_ITEM,
  BUTTON,
  "a[href],input,select,textarea,[contenteditable]",
].join();

const withoutDevtools = new CSSStyleSheet();
withoutDevtools.replaceSync(`${DEVTOOLS} { display: none !important }`);
document.adoptedStyleSheets.push(withoutDevtools);

const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const classOf = (element) => element.getAttribute("class") ?? "";
const innerInput = (element) =>
  element.matches("input,textarea,select") ? element : element.querySelector("input:not([type=hidden]),textarea");
const isToggleInput = (element) => element?.type === "checkbox" || element?.type === "radio";

function toggleKind(element) {
  const signs = `${classOf(element)} ${element.getAttribute("role")} ${innerInput(element)?.type}`;
  return /radio|segmented/i.test(signs) ? "radio" : "checkbox";
}

function markedKind(element) {
  if (element.matches(SELECT)) return "select";
  if (element.matches(PICKER)) return "picker";
  if (element.matches(TOGGLE) || isToggleInput(element)) return toggleKind(element);
  if (element.matches(SORT)) return "sort";
  if (element.matches(TAB)) return "tab";
  if (element.matches(SLIDER)) return element.matches(STEPPER) ? "text" : "slider";
  if (element.matches("a[href]")) return /^(#|javascript:.*|)$/.test(element.getAttribute("href")) ? "button" : "link";
  if (element.matches(MENU_ITEM)) return element.querySelector("a[href],.el-sub-menu__title,button") ? null : "button";
  if (element.matches(BUTTON) && element.closest("th[aria-sort]")?.textContent === element.textContent) return "sort";
  if (element.matches(BUTTON)) return element.localName === "span" && element.querySelector("button") ? null : "button";
  if (element.localName === "select") return "select";
  if (element.type === "file") return "file";
  if (element.type === "range") return "slider";
  if (element.matches("input[role=combobox][readonly]")) return "select";
  return element.matches(`${STEPPER},input,textarea`) || element.isContentEditable ? "text" : null;
}

// `pointer` is whether this is the outermost element of an area with a pointer cursor.
function kindOf(element, pointer) {
  if (element.role === "button" && element.matches(FURNITURE)) return null;
  if (element.matches(CANDIDATE)) return markedKind(element);
  if (element.localName === "label" && isToggleInput(element.control) && element.control.offsetWidth <= 1) {
    return element.control.closest(TOGGLE) ? null : toggleKind(element.control); // The library's widget is the control.
  }
  if (
    listensTo(element, "dblclick") &&
    !element.matches(`${ROW},td,th,html,body`) &&
    element.childElementCount < 3 &&
    element.parentElement !== document.body
  )
    return "double-click";
  if (UNCLICKABLE.test(element.tagName)) return null;
  const handled = element.hasAttribute("onclick") || (element.localName === "a" && listensTo(element, "click"));
  if (element.localName === "th" && element.hasAttribute("aria-sort") && !element.querySelector(CANDIDATE))
    return "sort";
  if (!pointer && !handled) return null;
  const inner = element.querySelector(CANDIDATE);
  if (
    inner &&
    (tidy(inner.textContent) === tidy(element.textContent) || isToggleInput(inner) || element.localName === "th")
  )
    return null;
  if (element.closest(FURNITURE)) return null;
  return element.localName === "th" ? "sort" : "pointer";
}

function labelOf(element) {
  const input = innerInput(element) ?? element;
  const labelledBy = document.getElementById(input.getAttribute("aria-labelledby")?.split(" ")[0]);
  const label = input.labels?.[0] ?? labelledBy ?? element.closest(FORM_ITEM)?.querySelector("label,[class*=label]");
  const own =
    label &&
    [...label.childNodes]
      .filter((node) => node.nodeType !== Node.COMMENT_NODE && !node.matches?.(`select,textarea,${SELECT}`))
      .map((node) => node.textContent)
      .join("");
  const before = element.previousElementSibling;
  const beside = before?.matches("label,span") && !before.querySelector(CANDIDATE) ? before.textContent : "";
  return tidy(own) || input.getAttribute("aria-label") || tidy(beside);
}

function placeholderOf(element) {
  const shown = element.querySelector(
    ".el-select__placeholder.is-transparent,.ant-select-selection-placeholder,.ant-select-placeholder",
  );
  return (
    innerInput(element)?.placeholder ||
    tidy(shown?.textContent) ||
    (element.options?.[0]?.value === "" ? element.options[0].text : "")
  );
}

// The shortest text that a field takes, where its hint or its complaint says so.
function toldLength(element) {
  return element.closest(FORM_ITEM)?.textContent.match(SHORTEST)?.slice(1).find(Boolean);
}

function nameOf(element, isField) {
  const titled = element.getAttribute("aria-label") || element.getAttribute("title");
  if (isField)
    return labelOf(element) || titled || (element.matches(`${TOGGLE},label`) ? tidy(element.textContent) : "");
  // Ant Design puts a space between the two characters of a Chinese button.
  const text = tidy(element.localName === "input" ? element.value : element.textContent).replace(
    /^([\u4e00-\u9fff]) ([\u4e00-\u9fff])$/,
    "$1$2",
  );
  const icon = element.querySelector("[aria-label],img[alt],[data-icon]");
  return (
    (/[\p{L}\p{N}]/u.test(text) && text) ||
    titled ||
    text ||
    icon?.getAttribute("aria-label") ||
    icon?.alt ||
    icon?.dataset.icon ||
    ""
  );
}

// A library may put the app's test id on a wrapper of the control, or on the input inside it.
function testIdOf(element, isField) {
  const own = element.dataset?.testid ?? (isField ? innerInput(element)?.dataset.testid : undefined);
  if (own) return own;
  const wrapper = element.parentElement?.closest("[data-testid]");
  if (!wrapper) return "";
  if (wrapper.matches(".el-radio-group,.ant-radio-group,.el-checkbox-group,.ant-checkbox-group,[role=radiogroup]"))
    return wrapper.dataset.testid;
  const near =
    [element.parentElement, element.parentElement.parentElement].includes(wrapper) &&
    !wrapper.matches(`${ROW},form,li`);
  const alone = near && [...wrapper.querySelectorAll(CANDIDATE)].every((other) => element.contains(other));
  return alone && (isField || tidy(wrapper.textContent) === tidy(element.textContent)) ? wrapper.dataset.testid : "";
}

function isChecked(element) {
  const input = element.control ?? innerInput(element);
  return (
    element.getAttribute("aria-checked") === "true" ||
    element.classList.contains("is-checked") ||
    Boolean(input?.checked)
  );
}

function valueOf(element, kind) {
  if (kind === "checkbox" || kind === "radio") return isChecked(element) ? "on" : "";
  if (element.localName === "select") return [...element.selectedOptions].map((option) => option.text).join();
  if (kind === "picker")
    return [...element.querySelectorAll("input")]
      .map((input) => input.value)
      .filter(Boolean)
      .join(" ~ ");
  if (kind === "select")
    return (
      tidy(
        element.querySelector(
          ".el-select__placeholder.is-transparent,.ant-select-selection-placeholder,.ant-select-placeholder",
        )
          ? ""
          : element.matches(".MuiAutocomplete-root")
            ? ""
            : element.textContent,
      ) ||
      (innerInput(element)?.value ?? "")
    );
  return innerInput(element)?.value ?? element.getAttribute("aria-valuenow") ?? tidy(element.textContent);
}

function isDisabled(element, kind) {
  const input = kind === "text" ? innerInput(element) : null;
  return (
    element.matches(
      ":disabled,[aria-disabled=true],.is-disabled,.disabled,.Mui-disabled,[class*=-disabled]:not([class*=':'])",
    ) || Boolean(input?.disabled)
  );
}

// Text that the app itself has coloured or underlined to look like a link.
function looksLikeLink(element) {
  if (element.childElementCount || /(^|\s)(el-|ant-|Mui)/.test(classOf(element))) return false;
  const style = getComputedStyle(element);
  return style.textDecorationLine === "underline" || style.color !== getComputedStyle(element.parentElement).color;
}

function isActive(element) {
  const marked = (node) =>
    ACTIVE.test(classOf(node).replace(/menu-item-active/g, "")) || // Ant Design's name for one under the mouse.
    node.matches("[aria-selected=true],[aria-pressed=true],[aria-current]:not([aria-current=false])");
  return marked(element) || (element.parentElement.localName === "li" && marked(element.parentElement));
}
