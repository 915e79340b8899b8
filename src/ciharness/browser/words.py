"""What the words on a page mean, in Chinese and English. To support another language, extend these."""

import re
from functools import lru_cache

from ciharness.browser.snapshot import Widget

Meaning = re.Pattern[str]


def words(chinese: str, english: str) -> Meaning:
    return re.compile(rf"{chinese}|(?<![a-z])(?:{english})(?![a-z])", re.IGNORECASE)


SAVE = words(
    "保存|提交|更新|(?:确认|确定|立即)[^删取退]{2}|注册$",
    "save|submit|update|register|sign up|apply (?:for|to|now|changes?|edits?)",
)
KEEP = words("保存|提交|更新|创建|注册", "save|submit|update|create|register")
PLAIN_SAVE = words("保存|^(?:提交|添加|新增|创建|更新)$", "save|^(?:submit|add|create|update)$")
SEND = words("发送|测试|计算|校验|预览|生成", "send|test|calculate|check|preview|generate")
CONFIRM = words("^确定$|^确认|^是的?$|^好的?$|^完成$|^继续", "ok|okay|confirm|yes|done|proceed")
ADD = words("添加|新增|增加|新建|创建|加入|录入|登记|发布|发送|发表|^[+＋]", "add|create|new|post|send|publish")
DELETE = words("删除|移除", "delete|remove|destroy|trash|del")
CANCEL = words("^取消$|^关闭(?:此对话框)?$|^否$|^返回|^再想想|^[×✕✖xX]$", "^cancel$|^close|^no$|^back|dismiss|^keep")
RESET = words(
    "重置(?!密码)|^清空(?:筛选|条件)?$|^清除(?:筛选|条件)?$",
    "reset(?! password)|^clear$|clear (?:filters?|search|form)",
)
RESET_OTHER = words(
    "重置(?!$|筛选|条件|搜索|查询|表单|全部)", "reset (?!all$|filter|form|search|field|change|value|to )[a-z]+"
)
"""A reset of something other than fields, such as a counter."""
SEARCH = words(
    "搜索|查询|筛选|查找|检索|过滤|搜$",
    "search|filters?|query|find|apply(?! (?:for|to|now|changes?|edits?)\\b)|keywords?|q",
)
FILTER_HINT = words("关键[字词]|^全部|^所有|不限", "^all|^any")
LOGIN = words("^登录|^登陆|立即登录", "log ?in|sign ?in")
ABOUT_LOGINS = words(
    "^登[录陆](?:日志|记录|历史|设置|配置|密码|账号|方式|测试)",
    r"^\W*(?:create|add|new|save|update|change|edit|reset|delete|remove|test|send|give|enable|disable)\b"
    r"(?!.*(?:\b(?:and|or)\b|[&/]))|(?:log|sign) ?in (?:history|logs?|settings|details|activity|attempts)",
)
"""It names a login, and logs nobody in."""
LOGOUT = words("退出|注销|登出", "log ?out|sign ?out")
REFRESH = words("刷新|重新加载", "refresh|reload")
TO_TOP = words("顶部", "top|up")
CLOSE_OTHERS = words(
    "^关闭(?:其[它他]|[左右]侧|所有|全部)", "^close (?:others?|all|(?:tabs )?(?:to the )?(?:left|right))"
)
LANGUAGE = words("^(?:简体|繁[体體])?中文|^英[文语]$|^日本語$", "^(?:english|deutsch|français|español)")
CART = words("购物[车袋篮]", "cart|basket|bag")
BULK = words("批量|所选|选中", "bulk|batch|selected")
EDIT = words("编辑|修改", "edit|modify|rename")
CHANGE_STATE = words(
    "审[核批]|通过|驳回|拒绝|发货|收货|付款|支付|完成|启用|停用|禁用|上架|下架|归还|作废|取消|确认|提交|归档|发布|入库|出库",
    "approve|reject|ship|pay|complete|enable|disable|activate|deactivate|archive|publish|confirm|submit|cancel|mark",
)
NEXT = words("下一?页|^[>›»]$", "next")
PREVIOUS = words("上一?页|首页|^[<‹«]$", "prev|previous|first")
PAGING = words("[上下]一?页", r"^\W*(?:next|prev|previous)\W*$|(?:next|prev|previous) page|page (?:next|prev|previous)")
SORT = words("排序|升序|降序", "sort|sorted|order by")
ARROW = re.compile("[↑↓▲▼⇅↕]")
MORE = words("加载更多|查看更多", "load more|show more")
SUCCESS = words(
    "成功|已保存|已添加|已创建|已更新|已删除|已提交", "success(?:fully)?|saved|created|added|updated|deleted"
)
REFUSAL = words(
    "失败|[不未]成功|错误|不能|不可|无法|不允许|必须|必填|请(?:输入|选择|填写|先|至少)|已存在|已被|不足|不正确|无效|不合法|不一致|至少|超[过出]|冲突|重复",
    "fail(?:ed|ure)?|error|invalid|required|must|cannot|can't|could not"
    "|not (?:be )?(?:saved|created|added|updated|deleted)|already|not allowed|at least|please|exceeds?",
)
NOT_FOUND = words(
    r"^404\b|页面不存在|页面未找到|找不到(?:该|此)?页面|页面走丢|页面找不到|未找到(?:该)?页面",
    r"page not found|^not found|no such page|page (?:does not|doesn't) exist|cannot get /\S*",
)
DENIED = words(
    r"^40[13]\b|无权|没有.{0,8}权限|权限不足|禁止访问|拒绝访问|仅.{0,8}(?:可|能)|请先?登录",
    r"forbidden|denied|unauthori[sz]ed|not (?:allowed|authori[sz]ed|permitted)|permission|no access|admins? only",
)
NO_DATA = words("暂无|没有|无数据|无记录|无匹配|未找到", r"no \w+|nothing|empty")
RUNNING = words("加载中|正在加载", "loading")

ICONS = {
    **dict.fromkeys(("pencil", "pen", "square-pen", "pen-line", "pencil-line"), "edit"),
    **dict.fromkeys(("plus", "circle-plus"), "add"),
    "x": "close",
}
"""What Lucide's icons mean, where their names do not say it."""

HEADINGS = {
    "name": "姓名 名称 名字",
    "title": "标题",
    "city": "城市",
    "address": "地址",
    "email": "邮箱 电子邮箱",
    "phone": "电话 手机 手机号 联系电话",
    "author": "作者",
    "note": "备注",
    "remark": "备注",
    "description": "描述",
    "username": "用户名",
    "customer": "客户",
    "product": "商品 产品",
    "price": "价格 单价 售价",
    "amount": "金额",
    "quantity": "数量",
    "qty": "数量",
    "stock": "库存 库存数量",
    "age": "年龄",
    "score": "分数 成绩",
    "salary": "工资 薪资",
    "start date": "开始日期",
    "end date": "结束日期",
    "due date": "截止日期 到期日期",
}
"""For a name in the database, the Chinese headings of its column and labels of its field."""


def heads(heading: str, name: str) -> bool:
    """Whether a column's heading is a plain translation of a name in the database."""
    heading = ARROW.sub("", heading).strip()
    return spaced(heading) == spaced(name) or heading in HEADINGS.get(spaced(name), "").split()


@lru_cache(maxsize=4096)
def spaced(identifier: str) -> str:
    """`orderSave-btn` as `order save btn`."""
    return re.sub(r"[-_.\[\]]+|(?<=[a-z])(?=[A-Z])", " ", identifier).lower().strip()


def says(widget: Widget, meaning: Meaning) -> bool:
    """Whether a button's text has this meaning. One with only an icon is known by its test id, icon and classes."""
    if meaning.search(widget.name):
        return True
    if re.search(r"\w", widget.name):
        return False
    # Beside an icon of Lucide the classes are Tailwind's, which say nothing of what a button does.
    marks = (
        (widget.testid, ICONS.get(widget.icon, widget.icon)) if widget.icon else (f"{widget.testid} {widget.classes}",)
    )
    return any(meaning.search(spaced(mark)) for mark in marks)


def hints(widget: Widget) -> str:
    """All that tells what a field is for."""
    return " ".join([widget.name, widget.placeholder, *map(spaced, (widget.field, widget.id, widget.testid))])
