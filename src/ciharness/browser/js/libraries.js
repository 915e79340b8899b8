// The markup of controls and their surroundings. To support another component library, add its classes here.
const SELECT =
  ".el-select,.el-select-v2,.el-cascader,.ant-select,.MuiAutocomplete-root,.MuiSelect-select,.n-select,.arco-select,[role=combobox]:not(input)";
const PICKER = ".el-date-editor,.ant-picker,.n-date-picker,.arco-picker";
// A month that is picked from directly, as react-day-picker draws it for shadcn/ui.
const CALENDAR = ".rdp,.rdp-root,[data-slot=calendar]";
const DAY = "button[name=day],td[data-day] button";
const TOGGLE =
  ".el-checkbox,.el-checkbox-button,.el-radio,.el-radio-button,.el-switch,.ant-checkbox-wrapper,.ant-radio-wrapper,.ant-radio-button-wrapper,.ant-segmented-item,.el-segmented__item,.MuiCheckbox-root,.MuiRadio-root,.MuiSwitch-switchBase,[role=checkbox],[role=switch],[role=radio]";
const OPTION_GROUP = ".el-segmented,.ant-segmented,.el-radio-group,.ant-radio-group,.MuiToggleButtonGroup-root,[role=radiogroup],[role=group]";
const EDITOR = "[contenteditable]:not([contenteditable=false])";
const STEPPER = ".el-input-number,.ant-input-number";
const SLIDER = "[role=slider]";
const SORT = "th.is-sortable,th.ant-table-column-has-sorters,.MuiTableSortLabel-root";
const TAB = "[role=tab],.el-tabs__item";
const MENU_ITEM = "[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox],.el-sub-menu__title,[cmdk-item]";
const BUTTON = "button,summary,[role=button],input[type=button],input[type=submit],input[type=reset],input[type=image]";
const PAGER =
  ".el-pagination,.ant-pagination,.MuiPagination-root,.MuiTablePagination-actions,[class*=pagina i],[class*=pager i],[aria-label*=pagina i],[data-testid*=pagina i],[data-testid*=pager i]";
// The pop-up of a select or picker is part of that control.
const POPUP =
  ".el-select__popper,.el-picker__popper,.el-cascader__dropdown,.el-autocomplete__popper,.ant-select-dropdown,.ant-picker-dropdown,.MuiAutocomplete-popper,.MuiMenu-list[role=listbox],.n-select-menu,.arco-select-dropdown,[role=listbox][data-state]";
const RADIX_POPUP = "[role=listbox][data-state],[data-radix-popper-content-wrapper]";
const OPTION =
  "[role=option],.ant-select-item-option,.el-select-dropdown__item,.el-cascader-node,.ant-cascader-menu-item,.ant-select-tree-title,.n-base-select-option,.arco-select-option";
const CELL =
  ".el-date-table td.available,.el-month-table td,.el-year-table td,.ant-picker-cell-in-view,.ant-picker-time-panel-cell,.n-date-panel-date,.arco-picker-cell-in-view";
const LAYER =
  "dialog,[role=dialog],[role=alertdialog],[aria-modal=true],.el-popper,.ant-popover,.ant-dropdown,.MuiPopover-paper,.MuiPopper-root,[role=menu][data-state]";
const POPOVER = "[data-radix-popper-content-wrapper] > [role=dialog]";
const TOAST =
  ".el-message,.el-notification,.ant-message,.ant-notification,.MuiSnackbar-root,[class*=toast i]:not([class*='.toast']),[data-sonner-toast],li[data-swipe-direction],[role=region][aria-label^=Notifications]";
const TOOLTIP = "[role=tooltip],.ant-tooltip,.recharts-tooltip-wrapper,[data-radix-popper-content-wrapper]:has([role=tooltip])";
const FORM_MESSAGE = "[id$=form-item-message],[data-slot=form-message],[data-slot=field-error]";
const ALARM = `[data-sonner-toast][data-type=error],li.destructive,${FORM_MESSAGE},.err`;
// Whatever may be an alarm by its classes, which `isAlarm` then reads.
const RED = "[class*=error i],[class*=danger i],[class*=warning i],[class*=invalid i],.text-destructive,[class*=text-red-]";
const DRAG_HANDLE =
  "[aria-roledescription=sortable],[aria-roledescription=draggable],[data-rfd-drag-handle-draggable-id],[data-rbd-drag-handle-draggable-id]";
const SHELL =
  "nav,aside,[role=navigation],[role=menubar],[role=banner],.el-menu,.el-header,.ant-menu-root:not(.ant-dropdown-menu),.ant-layout-header,.MuiAppBar-root";
const CHIP = ".el-tag,.ant-tag,.MuiChip-root,.n-tag,.arco-tag,.tag,.chip,.badge,[data-slot=badge]";
// What a layout component puts around each of its children, however unlike they are.
const SPACER = ".ant-space-item,.el-space__item,.arco-space-item";
const ROW = "tr,[role=row]";
const FORM_ITEM = ".el-form-item,.ant-form-item,.MuiFormControl-root,.form-item,.form-group,.form-row,.field,[data-slot=form-item]";
// Panels that a development build adds for its developers. They are no part of the app, and lie over its controls.
const DEVTOOLS = ".tsqd-parent-container,.TanStackRouterDevtools,#tanstack_devtools,#__vue-devtools-container__,#nuxt-devtools-container,.vue-inspector-container,nextjs-portal,astro-dev-toolbar,#djDebug,#flDebug";
// Parts to which a library gives a pointer, a listener or a button's role, whether or not the app has a use for the click.
const FURNITURE = ".el-input,.ant-input-affix-wrapper,.el-scrollbar__bar,.el-upload-list__item,.ant-upload-list-item,.recharts-wrapper";
// Attributes by which a script such as Bootstrap, htmx or Alpine finds the controls that it brings to life.
const WIRING = /^(data-(bs-|.*(toggle|target|dismiss|slide|action|clipboard))|hx-|x-on|@|v-on|uk-)/;
const UNCLICKABLE = /^(LABEL|HTML|BODY|OPTION|CANVAS|FORM)$/;
const ACTIVE = /(^|[\s_-])(active|selected|current|checked)($|\s)/;
const SHORTEST =
  /(?:at least|minimum(?: of)?) (\d{1,3}) char|(\d{1,3}) characters (?:at least|or more|minimum)|(?:至少|最少|不能?[少小]于)\D{0,3}(\d{1,3}) ?(?:个?字|位)|长度[在为]? ?(\d{1,3}) ?[到至~-]/i;
const SPINNER = "[role=progressbar],.el-loading-mask,.ant-spin-spinning,[class*=spinner i]";
const CANDIDATE = [
  SELECT,
  PICKER,
  CALENDAR,
  TOGGLE,
  STEPPER,
  SLIDER,
  SORT,
  TAB,
  MENU_ITEM,
  BUTTON,
  "a[href],input,select,textarea,[contenteditable]",
].join();
