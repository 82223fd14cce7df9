"""What a column's name hints at. It is weak evidence, and never decides alone."""

import re

from evalcore.tables.columns.identifiers import name_words

_NUMBERED = r"(s| ?(id|no|nr|num|number|code|key|name))?"
_INDIVIDUAL = re.compile(
    r"(.* )?(subject|subj|patient|user|customer|client|person|participant|speaker|respondent|"
    r"individual|household|family|student|employee|member|donor|animal|player|driver|author|"
    r"worker|account|device|session|cow|pig|rat|mouse|chick)"
    r"( ?(id|no|nr|num|number|code|key|name))?"
    r"|id|[psuc]id|id (subject|patient|user|customer|client|person)"
    r"|(患者|病人|用户|客户|受试者|被试|学生|会员|设备)(编号|号|名|姓名)? ?(id)?|学号|工号|姓名"
)
_SETTING = re.compile(
    r"(.* )?(store|shop|branch|outlet|clinic|hospital|school|site|cent(er|re)|farm|plant|lab|"
    r"firm|company|batch|machine|product|item|sku|station|team|plot|block|run|replicate|tree)"
    + _NUMBERED
    + r"|(门店|店铺|医院|学校|站点|公司|批次|商品|产品).*"
)
_CATEGORY = re.compile(
    r"(.* )?(region|state|province|county|country|city|town|district|zip|postcode|postal|area|"
    r"zone|location|neighbou?rhood|category|type|class|status|channel|brand|make|manufacturer|"
    rf"department|plan|industry|occupation|segment|level|group|source|language){_NUMBERED}"
    r"|(地区|省份?|城市|类别|类型|渠道|品牌).*"
)
_CODE = re.compile(r"(.* )?(id|uuid|guid|nr|code|key)|id .*|.*(编号|[^\x00-\x7f]id)")
_MEASURE = re.compile(
    r"(.* )?(age|dose|size|count|price|score|rating|rank|tenure|height|weight|amount|hour|minute)"
    r"s?( .*)?|(n|num|number|years|months|days|total) .*|.*(年龄|数量|价格)"
)
_TIME = re.compile(
    r"(.* )?(date|datetime|timestamp|time|ts|dt|year|yr|quarter|month|week|day|period|wave|visit|"
    r"occasion|trend)( (id|no|num|number|index|key|utc))?|t|ds|days|weeks|dte.*|.* (at|on)"
    r"|.*(日期|时间|年份?|月份)"
)
_ROW_TIME = re.compile(
    r"((event|order|transaction|trans|txn|sale|sales|invoice|purchase|trade|record|report|"
    r"snapshot|observation|obs|visit|log|pickup|created|recorded) ?)?"
    r"(date|datetime|date time|timestamp|time|ts|dt|ds|at|dteday|year|yr)"
    r"|(交易|订单|销售|记录)?(日期|时间|年份?)"
)
_OTHER_TIME = re.compile(
    r"birth|born|\bdob\b|\bb ?day|built|found(ed|ing)|\b(last|latest|first|prev|previous)\b|"
    r"expir|\bdue\b|since|model|\bof (week|month|year|day)\b|出生|生日|最近|上次|到期"
)


def names_an_individual(name: str) -> bool:
    """A patient or a user, of whom a model will meet new ones."""
    return bool(_INDIVIDUAL.fullmatch(_words(name)))


def names_a_setting(name: str) -> bool:
    """A store or a product, of which a model may only ever meet the known ones."""
    return bool(_SETTING.fullmatch(_words(name)))


def names_a_category(name: str) -> bool:
    return bool(_CATEGORY.fullmatch(_words(name)))


def names_a_code(name: str) -> bool:
    return bool(_CODE.fullmatch(_words(name)))


def names_a_measure(name: str) -> bool:
    return bool(_MEASURE.fullmatch(_words(name)))


def names_a_time(name: str) -> bool:
    return bool(_TIME.fullmatch(_words(name)))


def names_the_rows_time(name: str) -> bool:
    return bool(_ROW_TIME.fullmatch(_words(name)))


def names_another_time(name: str) -> bool:
    """A date of birth or of the last login describes the row, and does not say when it arose."""
    return bool(_OTHER_TIME.search(_words(name)))


def may_steer_splits(name: str) -> bool:
    hints = names_an_individual, names_a_setting, names_a_code, names_a_time
    return any(hint(name) for hint in hints)


def _words(name: str) -> str:
    return name_words(name).removesuffix(" #")
