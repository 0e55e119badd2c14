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
        r"|assertion ?(?:error|failed)|\bmake (?:it|this|them) pass"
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

    # Work on code that is to leave its behaviour as it is.
    RESTRUCTURE = _starts(
        "refactor restructur simplif tidy streamlin moderni reorgani extract inlin dedup"
        " de-dup duplicat copy.?past readab hard_to_follow a_mess$ messy"
        " too_(?:long|big|much) clean(?:up|\\w*_(?:\\w+_){0,2}up) split break_(?:\\w+_){0,2}up"
        " pull_(?:\\w+_){0,6}out$ factor_out move$ moving relocat convert port$ rewrite"
        " own_(?:file|module|function|class) reformat renam"
        " refator vereinfach рефактор упрост 重构 简化 リファクタ 리팩"
    )
    NEW_BEHAVIOUR = _starts(
        "fix bug crash fail broken wrong support accept allow implement handle should takes?$"
        " faster optimi speed also$"
    )
    SAME_BEHAVIOUR = (
        r"\bno (?:behaviou?r\w*|functional|logic) changes?|\btype (?:hints|annotations)"
        r"|\b(?:without chang\w+|don'?t change|do not change|keep\w*|preserv\w+|same)"
        r" (?:the |its |any )?(?:exact |current |existing )?(?:behaviou?r|logic|functionality)"
    )
    HANDLE_ERRORS = _starts(
        "catch except swallow ignor fall.?back fall_back graceful best.effort toleran silent"
        " try$ error_handling handle skip crash (?:not|n't|never)_(?:fail|throw|raise|abort|die)"
    )
    LOOSEN = _starts("loosen relax toleran brittle approx assert expect matcher lower less_strict")
    BLAME_TESTS = (
        r"\b(?:updat\w+|adjust\w*|outdated|stale|out of date|expectations?"
        r"|(?:test|spec)s? (?:is|are) wrong)\b"
    )
    COPY = _starts("duplicat copy copies twice repeat")
    BORROW = _starts(
        "cop[yi] pull import sync merg mirror reus borrow match like$ same$ similar based_on"
        " according_to template look_up from$ as_in$ as_per$ fill kopier ubernimm wie$ aus$ como$"
        " igual comme$ meme$ скопир 复制 参照 コピー"
    )
    TRANSLATE = _starts(
        "translat locali[sz] ubersetz tradu vertaal (?:in|into|to|auf|ins|en|al)_(?:english|spanish"
        "|french|german|italian|portuguese|dutch|chinese|japanese|englisch|deutsch|anglais|ingles)"
        " перев 翻译 翻訳 번역"
    )
    REWORD = _starts(
        "reword rephras rewrit re-writ paraphras tone$ friendl formal informal casual polite"
        " professional simpler plain_(?:english|language) jargon clearer polish$ copy-?edit sound$"
        " wording bullets$ bullet_points prose$ proof-?read grammar grammatical spelling typo"
        " tense$ (?:active|passive)_voice (?:first|second|third).person umformul umschreib"
        " formulier korrektur reformul reecri reescri riscriv ortograf orthograph herschrij"
        " перепи перефраз 润色 改写 校对 書き直 言い換 校正"
    )
    SHORTEN = _starts(
        "summar(?!y_(?:tab|sheet|slide)) sum_(?:\\w+_)?up$ recap tl;dr abridg tighten shorten"
        " shorter concise condens wordy succinct"
        " kurze zusammenfass resum acort raccourci riassum samenvat сократ 总结 摘要 精简 要約"
    )
    REWRITE = _starts(
        "rewrit re-writ replac overwrit from_scratch start_over regenerat redo$ summar"
        " umschreib reescrib reecri перепи 重写"
    )
    HIDE_SECRETS = _starts("mask redact secret scrub anonymi saniti leak placeholder example")
    DOCUMENT = _starts("comment docstring docs?$ document javadoc jsdoc godoc rustdoc readme")
    PASS_LINT = _starts(
        "lint clippy mypy pyright eslint ruff flake8 tsc$ type.?(?:check|error) warning"
    )
    ALLOW = _starts("allow permit optional no_longer stop$ anyone everyone (?:should|must)_?n.?t")
    SETTINGS = "undrift"

    # Work on tables and records.
    CONVERT = "->|→|" + _starts(
        "conver konvert umwand wandl export migrat transform regroup group grupp agrup keyed"
        " tab(?:le|el|la|ul) lists?$ liste column colon colum colun spalte delimit separat"
        " semicolon tabs?$ commas?$ pipes?$ swap reorder flatten nest reshap restructur trennz"
        " csv tsv json ya?ml toml xml html markdown rst$ attribut"
        " преобраз конверт таблиц 转换 转成 表格 変換 변환"
    )
    COMBINE = _starts("stack concat join union append one_file per$ zusammen fusion junt")
    # A new file that is only modelled on another.
    NEW_CONTENT = _starts(
        "summar overview an_example a_sample templat similar same_as based_on"
        " like_(?:the|this|that|our) fixture_file mock anonymi redact resumen resumo"
        " zusammenfass 要約"
    )
    SELECT = _starts(
        "(?:only|just)_(?:the|those|keep|include|want|need|rows|records|entries|\\w+_ones)$"
        " keep_only \\w+_only(?=[.,]|\\Z) where$ whose$ (?:that|who)_(?:are|have|is|has)$ still$"
        " (?:over|under|above|below|before|after|since|from|than|least|top|first|last)_\\W?\\d"
        " latest except exclud skip without omit leav\\w+_out filter"
        " (?:drop|remov|delet)\\w*_(?:\\w+_){0,2}(?:rows|records|entries|ones|items)$"
        " nur$ ohne$ solo$ sin$ seulement uniquement sans$ apenas только без$ 只 だけ のみ"
    )
    EXCEPT = _starts(
        "except but$ apart not$ leave keep stay only sauf ausser excepto menos кроме 除"
    )
    DEDUPLICATE = _starts(
        "duplica de-?dup dupes?$ uniq distinct twice once$ doubl repeat repetid dublet doppel"
        " duplikat дубл повтор 重复 去重 重複 중복"
    )
    ROUND = _starts("round decimal precision rund arrond redond округл")
    RENUMBER = _starts("re-?number renumer neu_numm перенумер 重新编号")

    # Work on Office files.
    FIX_VALUES = (
        r"\b(?:form(?:ula|el|ule)\w*\b.{0,60}\b(?:values?|numbers|results|wert\w*|val(?:eu|o)r\w*)"
        r"|values?\b.{0,30}\b(?:not|instead of|rather than|no) formulas|values[- ]only"
        r"|(?:as|only|static|fixed|plain) values|hard.?cod"
        r"|(?:remove|strip|drop|without|no) (?:\w+ ){0,2}formulas)"
    )
    CELL_TYPES = _starts(
        "text$ numbers?$ numeric dates?$ zeros?$ types?$ convert clean format zahl nombre"
    )
    SETTLE_CHANGES = _starts(
        "track accept reject redline revisions?$ mark-?up clean_(?:copy|version) finali[sz]"
        " final_(?:copy|version) annehm ablehn acept rechaz"
    )

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern


# By the label of its line in an Office file's text, what people call each part.
_PICTURE = "pictur imag photo logo figure screenshot icon bild graphic"
_CHART = "chart graph plot diagram visual dashboard grafi"
OFFICE_PARTS = {
    label: _starts(words)
    for label, words in {
        "Chart": _CHART,
        "Comment": "comment notes?$ annotat remark feedback kommentar clean_(?:copy|version)",
        "Conditional format": "conditional highlight colou?r formatting shad bedingt",
        "Data connection": "connection quer",
        "Diagram": f"smartart {_CHART}",
        "Discussion": "comment thread",
        "Endnote": "endnote notes?$ citation reference",
        "Filter": "filter autofilter",
        "Footer": "footer page_numb fusszeil",
        "Footnote": "footnote notes?$ citation reference fussnot",
        "Form control": "button control checkbox",
        "Header": "header letterhead watermark kopfzeil",
        "Hidden": "unhid hidden hide visible reveal filter einblend",
        "Image": _PICTURE,
        "Link": "link hyperlink url",
        "Macros": "macro vba makro",
        "Named range": "named defined_name range_name names$",
        "Notes": "notes?$ notiz",
        "Object": "embed object attach",
        "Pivot table": "pivot",
        "Protection": "protect unprotect lock unlock schutz",
        "Slicer": "slicer",
        "Sparklines": f"sparkline {_CHART}",
        "Table": "table tabell",
        "Text box": "text.?box shape",
        "Timeline": "timeline",
        "Validation": "validat drop.?down pick.?list restrict gultigkeit",
    }.items()
}


class Category(Enum):
    """What a limit can rule out without naming a path or a symbol."""

    TESTS = r"(?:unit |existing )?(?:tests?|specs?|test files?|pruebas|testes)"
    COMMENTS = r"(?:comments?|docstrings?)"
    SIGNATURES = r"(?:(?:\w+ )?signatures?|(?:public|exported) (?:api|interface))"
    DEPENDENCIES = r"(?:new )?(?:dependenc(?:y|ies)|packages|libraries|deps)"
    CODE = r"(?:code|logic)"
    IMPLEMENTATION = r"(?:implementation|(?:source|production)(?: code| files)?)"


# Up to the noun that names a category.
CATEGORY_LEAD = r"\W*(?:(?:the|any|of|my|our|its|their|los|las|os) )*"
_EDIT = "touch|chang|modif|edit|alter|remov|delet|drop|rewrit|reword|mess\\w* with|updat|bump|add"
_AS_IS = (
    r"alone|be\b|(?:exactly |just )?as[- ](?:is|it is|they are|it was|written)|untouched|unchanged"
    r"|intact|(?:exactly )?the same"
)
_THING = r"(?P<thing>(?:[^.,;:!?\n()]|[.:](?=\S)|\(\)){1,90})"
_SHORT_THING = r"(?P<thing>(?:[^.,;:!?\n]|[.:](?=\S)){1,70}?)"
_CLAUSE_START = r"(?:^|(?<=[.,;:!?\n(]))"
PROHIBITIONS = (
    r"\b(?:don'?t|do not|never|without|no need to|must not"
    rf"|mustn'?t)\s+(?:ever )?(?P<verb>{_EDIT})\w*\s+{_THING}",
    rf"\b(?:leav(?:e|ing)|keep(?:ing)?)\s+{_SHORT_THING}\s+(?:{_AS_IS})",
    rf"{_CLAUSE_START}\s*{_SHORT_THING}\s+(?:(?:must|should|has to|have to|needs? to)"
    rf" (?:(?:stay|remain) (?:{_AS_IS})|(?:not|never) (?:be )?(?:{_EDIT}))|stays? (?:{_AS_IS})"
    r"|(?:is|are) (?:off[- ]limits|frozen))",
    rf"\b(?:hands off|stay (?:out of|away from)|no changes? (?:to|in))\s+{_THING}",
    rf"\b(?P<exception>except(?: for)?|but not)\s+{_THING}",
    r"\b(?:no|sin|nao|sem|non|senza|sans)\s+(?:toqu|toc|cambi"
    rf"|modifi|mex|alter|mud|touch)\w*\s+{_THING}",
    rf"\bne (?:touche|modifie|change)\w* (?:pas|rien)\s+{_THING}",
    rf"{_CLAUSE_START}\s*{_SHORT_THING}\s+(?:bitte )?nicht (?:anfassen|andern|verandern|anruhren)",
    rf"\bне (?:трога|меня|изменя)\w*\s+{_THING}",
    r"(?:不要|别|不用)(?:动|修改|改动|改|碰)(?P<thing>[^，。；,;\n]{1,40})",
    r"(?P<thing>[^、。,\n]{1,40})(?:は|には|を)(?:変更しない|触らない|変えない|そのまま)",
)
# Each is an order in itself. After a subject, as in "it should only update", it is about a program.
_ORDER_START = rf"(?:{_CLAUSE_START}|\b(?:and|but) )\s*(?:please )?"
RESTRICTIONS = (
    rf"{_ORDER_START}(?:only|just) (?:touch|change|edit|modify) {_THING}",
    rf"{_ORDER_START}only (?:in|inside|within|fix|update) {_THING}",
    rf"{_ORDER_START}(?:touch|change|edit|modify|update|fix) (?:only|nothing but) {_THING}",
    rf"\b(?:limit|restrict|confine) (?:the |your )?(?:changes?|edits?|work|yourself) to {_THING}",
    rf"\b(?:anything|nothing) (?:else )?(?:outside(?: of)?|other than|besides) {_THING}",
    rf"{_ORDER_START}(?:solo|solamente|apenas|somente|seulement|uniquement|nur|только) {_THING}",
    r"只(?:修改|改|动)(?P<thing>[^，。；,;\n]{1,40})",
)
ONLY_LINES = r"\b(?:only|just|selected)\b(?: \w+)? lines (\d{1,7}) ?(?:-|–|to|through) ?(\d{1,7})"
# What a limit is about stands before words such as these.
OBJECT_END = r"\s(?:when|if|while|unless|because|since|so|that|which|as|to|with|by|from|-+|—)\s"
# A written rule with one of these allows some edits, and only a reader can tell which.
CONDITIONAL = (
    r"\b(?:by hand|manually|directly|without|before|after|when|if|instead|except|in production"
    r"|unless(?! (?:\w+ ){0,3}(?:ask|request|told|tell|instruct|say)))"
)
PRONOUN = r"(?:it|(?:that|this)(?: (?:one|function|method|class|file))?)(?: please| by hand)?\s*$"
CLAUSE_END = (
    r"(?i)[.,;:!?](?:\s|$)|[\n，。；、&+]"
    r"|\s(?:and|then|but|plus|with|while|so|after|before|und|dann|y|e|et|puis|i|и)\s"
)
REFERS_BACK = (
    r"^\W*(?:yes|yeah|yep|yup|ok|okay|sure|right|great|good|no|nope|hm+|actually|also|and"
    r"|perfect|lgtm|si|oui|ja|sim|да)\b|^(?:好|はい)|^\W*\d+\b"
    r"|\b(?:go ahead|go on|go with|do (?:it|that|so|both|the same)|continue|proceed|carry on"
    r"|keep going|(?:the|your|that) (?:plan|suggestion|proposal|recommendation)s?"
    r"|option (?:\w|one|two|three)|same (?:for|in|with)"
    r"|as (?:you )?(?:suggested|proposed|discussed)|try again|sounds good|still|them all|of them)\b"
)
# What is wanted stands somewhere else, or is for the assistant to find out.
REFERS_OUTSIDE = (
    r"https?://|\b(?:pr|pull request|review|feedback|issues?|tickets?|findings|todo(?:s|\.md)?"
    r"|plan|spec|roadmap|(?:step|phase|item|task|point) #?\d\d?|conflicts?|rebase|revert|undo"
    r"|merge(?!.*\b(?:into \S+\.\w+|files|tables|sheets|lists|docs|documents)\b)"
    r"|audit|anything (?:that|you)|whatever|(?:as|if) (?:needed|necessary)|etc"
    r"|this branch|story|workflow|instructions|checklist)\b|(?<!\S)@[\w.]*[/.]\S|^/\w|\[image"
)
# Words with which people give any order. They say nothing about where the work is.
ORDER_WORDS = (
    "add remove delete drop change update replace move rename create write get set put give take"
    " keep show look see try run work rid way thing file code line test function method now"
    " everywhere anymore just really start"
)
DECLINED_ITEMS = (
    r"\b(?:skip|not|without|except|ignore|leave(?: out)?|don'?t do|forget|drop)"
    r" ((?:#?\d\b(?:, | and | or )?)+)"
)
SAME_WORDS = (
    r"\b(?:don'?t|do not|without|never|no) (?:\w+ ){0,3}?(?:word(?:s|ing)?|text|reword\w*)\b"
    r"(?! (?:in|of|about)\b)|\b(?:same|keep the|keep my) word(?:s|ing)|\bword for word"
)
ADDS = r"\b(?:add|insert|append|rename)\b"
ADDS_VERSION = r"\b(?:translations?|summary)\b"
OLD_FILE = r"\b(?:delet|remov|drop|rid)\w* (?:\w+ ){0,3}?(?:`?[\w/-]+\.\w|originals?\b|files?\b)"
SECTION = r"(?:\b(?:section|chapter|part|clause|abschnitt|kapitel|seccion)|§)"
NO_EDITS = (
    r"\b(?:don'?t|do not|without) (?:chang|edit|touch|modif|fix)\w*"
    r" (?:anything|any (?:code|files?))(?: yet)?\s*(?:[.,;!]|$)"
    r"|\b(?:make )?no (?:code )?(?:changes|edits)(?: yet| please)?\s*(?:[.,;!]|$)"
    r"|\b(?:report back|(?:just|only) (?:investigate|report|explain|diagnose|tell me))\b"
)
# A sentence that asks for knowledge, and nothing else.
QUESTION = (
    r"\W*(?:(?:(?:quick |just a )?question|hey|btw|curious)\W+)*(?:"
    r"(?:what|why|how|where|which|who|when|is|are|does|por ?que|que|como|cual|donde"
    r"|pourquoi|comment|warum|wieso|wie|welche|почему|зачем|как|что|где)\b.*\?\W*$"
    r"|.*(?:为什么|什么|なぜ|ですか).*[?？]$"
    r"|(?:(?:can|could) you |please )*(?:explain|tell me|walk me|help me understand|investigate"
    r"|diagnose|find out|explica|explique|erklar\w*|объясни)\b)"
)
# Any of these makes a question a suggestion, a complaint or an order.
WANTS_ACTION = (
    r"\b(?:we (?:can|could|should|need)|(?:can|could|would|will|shall|should) (?:you|we|u|i|it)"
    r"(?! (?:explain|tell|walk|help))|let'?s|(?:how|what) about|why (?:not|don'?t)|what if"
    r"|how (?:do|can|would|to)\b(?! (?:we|they)\b)|possible|way to|need\w*|want|like|better|not|no"
    r"|still|missing|wrong|broken|fail\w*|errors?|you|your|fix|add|make|change|update|remove"
    r"|delete|rename|write|create|implement|replace|readme|docs?|comments?)\b"
    r"|n't\b|帮我|请|ください"
)
# A commit message: it cites an issue, has a subject line and a body, or starts with an area.
SUMMARY = r"\(#\d+\)|(?:^|\s)#\d+|\A.{1,80}\r?\n\r?\n|\A\[?[\w./-]+(?:\([^)]*\))?!?[:\]] "
# One capitalised line with no full stop could be a commit's subject as well as an order.
SUBJECT_LINE = r"\A[A-Z][^\n,?!]{0,78}\Z"

# Words that are no numbers, but by which a request can ask for one.
IMPLIED_NUMBERS = {
    word: value
    for value, words in {
        1: "once single",
        2: "twice double half halve",
        3: "thrice triple",
        4: "quarter",
        7: "week weekly",
        14: "fortnight",
        24: "day daily",
        30: "month",
        60: "minute hour",
    }.items()
    for word in words.split()
}


def search(pattern: str, text: str) -> bool:
    return re.search(pattern, text) is not None
