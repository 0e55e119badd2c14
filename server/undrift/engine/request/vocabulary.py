"""The words by which people ask for kinds of work and set limits, in the commoner languages.

Patterns match text without case or accents. A request in another language is still matched with
the files by its names and numbers.
"""

from __future__ import annotations

import re
from enum import Enum


def _starts(stems: str) -> str:
    """Words that begin with one of the stems. `_` is a space, and `$` ends the word."""
    choices = [stem.replace("_", " ").replace("$", r"\b") for stem in stems.split()]
    spaced = "|".join(c for c in choices if c[0] < "\u0e00")
    unspaced = "".join(f"|{c}" for c in choices if c[0] >= "\u0e00")
    return rf"\b(?:{spaced}){unspaced}"


class Intent(Enum):
    ADD = _starts(
        "add$ adds$ added adding append insert includ new$"
        " another also$ creat writ implement introduc"
        " support extend register anad agreg adicion acrescent"
        " ajout aggiung hinzu erganz fug toevoeg"
        " voeg dodaj ekle добав додай 添加 增加 新增 加 追加 추가"
    )
    REMOVE = _starts(
        "remov delet drop strip prun purg rid$ eliminat unused dead$ obsolet deprecat redundant"
        " unnecessar unneeded no_longer take_out rip$ kill dedup"
        " duplicat discard clean retire cut$ clear$ trim$"
        " filter exclud only_keep keep_only elimin borr quit[ae] apag suprim supprim enlev retir"
        " rimuov cancell togli entfern losch streich verwijder usun sil$ kaldir удал убер видал"
        " 删 移除 去掉 削除 消 삭제 제거"
    )
    REPLACE = _starts(
        "replac instead swap switch rather_than substitut supersed migrat convert chang turn$"
        " reemplaz sustitu cambi troc troqu remplac sostitu ersetz ander tausch vervang zamien"
        " замен измен 替换 换成 改 置き換 変更 변경 바꿔"
    )
    RENAME = _starts(
        "renam name$ names$ naming call_it called typo spell renombr renome renomm rinomin umbenenn"
        " benenn hernoem переимен 重命名 改名 名前 リネーム 이름"
    )
    MOVE = _starts(
        "mov extract split merg combin inlin relocat reorgani reorder sort order rearrang separat"
        " break_(?:it_|this_)?(?:up|out|into) pull_out own_(?:file|module) group revers alphabeti"
        " consolidat muev separ divid orden deplac extrai"
        " scind tri(?:e|er|ez)$ spost ordin verschieb"
        " aufteil teil sortier verplaats przenie posort перенес"
        " перемест сортир отсортир раздел вынес"
        " 移动 移到 拆 排序 合并 移動 分割 並べ 이동 정렬 분리"
    )
    REWORK = _starts(
        "refactor rewrit re-writ simplif restructur rework redesign moderni clean tidy streamlin"
        " optimi speed faster perform overhaul reimplement port$ improv reescrib refator reecri"
        " umschreib vereinfach рефактор упрост перепи 重构 简化 重写 リファクタ 리팩"
    )
    FORMAT = _starts(
        "format reformat indent reindent whitespace white_space"
        " spacing prettier black$ gofmt rustfmt"
        " fmt$ style lint pep.?8 quotes re.?wrap hard.wrap wrap_(?:at|lines|long)"
        " line_length tabs$ spaces$ align semicolon trailing"
        " \\w*case$ capitali"
        " rubocop clippy ruff flake8 tidy pretty sangri einruck отступ формат 格式 缩进 整形 포맷"
    )
    COMMENTS = _starts(
        "comment docstring doc$ docs$ document javadoc jsdoc godoc rustdoc typo spelling wording"
        " grammar licen[cs] copyright header todo translat"
        " coment kommentar коммент 注释 コメント 주석"
    )
    SILENCE = _starts(
        "skip xfail disabl ignor suppress silenc noqa nolint"
        " mute$ quarantin flaky pending directive"
        " desactiv omit uberspring отключ пропус 跳过 忽略 スキップ"
    )
    EVERYWHERE = _starts(
        "all$ every each$ throughout across whole entire"
        " consistent tod[oa]s?$ tous$ toutes?$ partout"
        " tutt[ie] alle[ns]?$ uberall overal wszyst все везде 所有 全部 すべて 全て 모든"
    )
    PASS_TESTS = (
        r"\b(?:tests?|specs?|suite|ci|build|pipeline)\b[^.\n]{0,60}\b(?:pass"
        r"|green|fail|red\b|broken)"
        r"|\b(?:fail\w*|broken|red)\b[^.\n]{0,30}\b(?:tests?|specs?)\b|\bfailed \S+::|--- fail"
        r"|assertionerror"
    )
    DEPENDENCIES = _starts(
        "upgrad bump updat downgrad pin$ pinned depend version releas install librar packag"
        " actualiz atualiz aktualisier обнов 升级 更新"
    )
    ENCODING = _starts(
        "encod utf latin unicode ascii bom$ crlf lf$ eol$"
        " line_end newline dos2unix charset codifica"
        " кодировк 编码 文字コード"
    )
    PERMISSIONS = _starts("chmod executable permission ejecutable ausfuhrbar исполня 权限 実行権")

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern


_EDIT = (
    "touch|chang|modif|edit|alter|remov|delet|drop|renam|reformat|rewrit|reword|mess\\w* with|updat"
    "|mov|break|refactor|bump|upgrad|add"
)
_AS_IS = (
    r"alone|be\b|(?:exactly |just )?as[- ](?:is|it is|they are|it was|written)|untouched|unchanged"
    r"|intact|(?:exactly )?the same|the way"
)
_THING = r"(?P<thing>(?:[^.,;:!?\n()]|[.:](?=\S)|\(\)){1,90})"
_SHORT_THING = r"(?P<thing>(?:[^.,;:!?\n]|[.:](?=\S)){1,70}?)"

PROHIBITIONS = (
    r"\b(?:don'?t|do not|never|without|no need to|must not"
    rf"|mustn'?t)\s+(?P<verb>{_EDIT})\w*\s+{_THING}",
    rf"\b(?:leav(?:e|ing)|keep(?:ing)?)\s+{_SHORT_THING}\s+(?:{_AS_IS})",
    rf"(?:^|(?<=[.,;:!?\n]))\s*{_SHORT_THING}\s+(?:(?:must|should|has to|have to|needs? to)"
    rf" (?:stay|remain|not (?:be )?(?:{_EDIT}))|stays? (?:{_AS_IS})"
    r"|(?:is|are) (?:off[- ]limits|frozen))",
    r"\b(?:hands off|stay (?:out of|away from)"
    rf"|no changes? (?:to|in)|except(?: for)?|but not)\s+{_THING}",
    r"\b(?:no|sin|nao|sem|non|senza|sans)\s+(?:toqu|toc|cambi"
    rf"|modifi|mex|alter|mud|touch|chang)\w*\s+{_THING}",
    rf"\bne (?:touche|modifie|change)\w* (?:pas|rien)\s+{_THING}",
    rf"(?:^|(?<=[.,;:!?\n]))\s*{_SHORT_THING}"
    r"\s+(?:bitte )?nicht (?:anfassen|andern|verandern|anruhren)",
    rf"\bне (?:трога|меня|изменя)\w*\s+{_THING}",
    r"(?:不要|别|不用)(?:动|修改|改动|改|碰)(?P<thing>[^，。；,;\n]{1,40})",
    r"(?P<thing>[^、。,\n]{1,40})(?:は|には|を)(?:変更しない|触らない|変えない|そのまま)",
)
RESTRICTIONS = (
    rf"\b(?:only|just)\s+(?:touch|change|edit|modify|update|fix|in|inside|within)\s+{_THING}",
    rf"\b(?:touch|change|edit|modify|update|fix|rewrite)\s+(?:only|just|nothing but)\s+{_THING}",
    rf"\b(?:limit|restrict|confine)\w*\s+(?:\w+\s+){{0,3}}?to\s+{_THING}",
    r"(?<!\S)(?P<thing>\S++(?: \w++)?)\s++only(?: please)?\s*(?:[.,;:!\n]|$)",
    rf"\b(?:outside(?: of)?|other than|besides)\s+{_THING}",
    rf"\b(?:solo|solamente|apenas|somente|seulement|uniquement|nur|только)\s+{_THING}",
    r"只(?:修改|改|动)(?P<thing>[^，。；,;\n]{1,40})",
)
# An "only" that is an order in itself, and so cannot describe the program.
ONLY_EDIT = (
    r"(?:^|[.,;:!?\n(]|\b(?:and|but))\s*(?:please )?(?:(?:only|just) (?:touch|change|edit|modify)"
    r"|(?:touch|change|edit|modify) (?:only|just|nothing but)) (?:the file )?"
    r"[`'\"]?(?P<name>[\w./-]{1,200}\.[a-z]{1,5})[`'\"]?(?: please)?(?:[.,;!)](?!\w)|\n|$)"
)
CLAUSE_END = (
    r"(?i)[.,;:!?](?:\s|$)|[\n，。；、&+]"
    r"|\s(?:and|then|but|plus|with|while|so|after|before|und|dann|y|e|et|puis|i|и)\s"
)
PRONOUN = r"(?:it|(?:that|this)(?: (?:one|function|method|class|file))?)(?: please| by hand)?\s*$"
REFERS_BACK = (
    r"^\W*(?:yes|yeah|yep|ok|okay|sure|right|great|good"
    r"|perfect|lgtm|si|oui|ja|sim|да)\b|^(?:好|はい)"
    r"|\b(?:go ahead|go on|go with|do (?:it|that|so|both"
    r"|the same)|continue|proceed|carry on|keep going"
    r"|(?:the|your|that) (?:plan|suggestion|proposal)|option (?:\w|one|two"
    r"|three)|same (?:for|in|with)|as (?:you )?(?:suggested"
    r"|proposed|discussed)|try again|sounds good)\b"
)
NOTHING_ELSE = (
    r"\b(?:nothing else|anything else|everything else"
    r"|no other chang|the rest\b|nada mas|rien d'autre"
    r"|sonst nichts|nichts anderes)"
)
NO_EDITS = (
    r"\b(?:don'?t|do not|without) (?:chang|edit|touch|modif)\w* (?:anything|any (?:code|files?))"
    r"(?: yet)?\s*(?:[.,;!]|$)|\bno (?:code )?(?:changes|edits)(?: yet| please)?\s*(?:[.,;!]|$)"
)
QUESTION_START = (
    r"^\W*(?:(?:quick |just a )?question\W+|(?:so|and|but|hey|ok|hm+|btw|curious)\W+)*"
    r"(?:what|why|how|where|which|who|when|is|are|does|do|did|was|will|would (?!you)|am i"
    r"|por ?que|que|como|cual|donde|qual|onde|pourquoi|comment|quel|est-ce|perche|cosa|warum|wieso"
    r"|wie|welche|wo|wozu|waarom|dlaczego|почему|зачем"
    r"|как|что|где)\b|为什么|什么|吗|なぜ|どう|ですか|왜"
)
EXPLAIN_START = (
    r"^\W*(?:(?:can|could) you |please |just )*(?:explain"
    r"|describe|tell me|walk me\b|help me understand"
    r"|explica|explique|erklar|объясни)"
)
POLITE_ORDER = (
    r"\b(?:(?:can|could|would|will|shall|should) (?:you|we|u)|please|let'?s|how about|what about"
    r"|why (?:not|don'?t)|how (?:do|can|would) (?:i|we)|possible to|way to|should i|(?:do"
    r"|must) (?:i|we) (?:need|have)|i (?:want|need|would like)|i'd like"
    r"|puedes|podrias|pode|peux-tu|pourrais|kannst|konntest|можешь)\b|帮我|请|ください"
)
ORDER = (
    r"(?:^|[.,;:!?\n]|\b(?:and|then|so)\b)\s*(?:just )?(?:fix"
    r"|add|make|change|update|remove|delete|use|set"
    r"|rename|move|write|create|implement|replace|handle|correct|sort|convert|put|do it|go ahead)\b"
)

NUMBER_WORDS = {
    word: value
    for value, words in {
        0: "zero",
        1: "one once single",
        2: "two twice double half halve dos deux zwei due dois",
        3: "three thrice triple tres trois drei tre",
        4: "four quarter cuatro quatre vier",
        5: "five cinco cinq funf",
        6: "six seis sechs",
        7: "seven week weekly",
        8: "eight",
        9: "nine",
        10: "ten diez dix zehn",
        12: "twelve dozen",
        14: "fortnight",
        15: "fifteen",
        20: "twenty",
        24: "day daily",
        30: "thirty month",
        50: "fifty",
        60: "sixty minute hour",
        100: "hundred",
        1000: "thousand",
    }.items()
    for word in words.split()
}

# Words that say nothing about where a change belongs: function words and common keywords.
FILLER = frozenset(
    """a about after again all also an and any are as at be because been before being both but
    by can could did do does doing don done each for from had has have how however i if in
    instead into is isn it its just let like may me more most much must my no nor not now of
    off on one only or other our out over please same should so some such than that the
    their them then there these they this those through to too under up us use used uses
    using very want was we were what when where which while who why will with without would
    you your fix fixes fixed make makes need needs de la el en los las del que un una por
    con para se le les des du et est une der die das und den ist ein eine mit zu im von il
    di che da os em self this def func function fn var let const return else elif end new
    pub public private protected static final void int str string bool true false none null
    nil import class mut err""".split()
)


# Points for reading like an order rather than like a commit message. Zero or more is an order.
STYLE_CUES = {
    r"(?i)\(#\d+\)|(?:^|\s)#\d+|\b(?:fix(?:es|ed)?|closes?|refs?|resolves?):? +https?://": -4,
    r"\A.{1,80}\r?\n\r?\n": -2,
    r"\A\[?[\w./-]+(?:\([^)]*\))?!?[:\]] ": -2,
    r"\A[A-Z].{0,71}$": -2,
    r"(?i)\A.*[\w)][,.;] +(?:but |and )?(?:don'?t|do not|only|leave)\b": 2,
    r"(?i)\A(?:\w+ed|\w+ing|adds|fixes|removes|updates)\b": -1,
    r"(?i)\A.*\b(?:the|it|its|is|are)\b": 1,
    r"(?i)\A.*\b(?:i|we|my|our|you|me|us|please|pls|let's|should\w*|needs?|want|must)\b": 2,
    r"\A.*[.,?!] \w": 2,
    r"\A.*[^\W\x00-\x7f]": 3,
}


def search(pattern: str, text: str) -> bool:
    return re.search(pattern, text) is not None
