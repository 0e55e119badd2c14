"""The words that carry facts, language by language.

They match without case or accents. `/` joins synonyms, `_` is a space and `*` is any ending.
`-` holds the place of a word that is left out.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby

from undrift.engine.text.words import fold

_COUNTED = (*range(21), *range(30, 101, 10), 1000)
_SAMPLE = 4000


@dataclass(frozen=True)
class Lexicon:
    name: str
    common: str = ""  # function words, which give the language away
    numerals: str = ""  # one for each of `_COUNTED`, as far as they go
    counts: str = ""  # from one upwards: ordinals and other words that only imply a number
    months: str = ""
    weekdays: str = ""
    negations: str = ""
    denials: str = ""  # words that can stand in for a negation
    must: str = ""
    should: str = ""
    may: str = ""

    @cached_property
    def function_words(self) -> frozenset[str]:
        return frozenset(self.common.split())

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: _COUNTED[rank] for word, rank in ranks(self.numerals).items()}


class _Folding(dict[int, str]):
    def __missing__(self, point: int) -> str:
        folded = fold(chr(point))
        return self.setdefault(point, folded if len(folded) == 1 else chr(point))


_FOLDING = _Folding({0x2019: "'"})


def folded(text: str) -> str:
    """Without case and accents, letter for letter, so that offsets hold."""
    return text.translate(_FOLDING)


@cache
def ranks(words: str) -> dict[str, int]:
    """Each word of a list, and the position of its group of synonyms."""
    return {
        word: rank
        for rank, group in enumerate(words.split())
        for word in folded(group).split("/")
        if word != "-"
    }


@cache
def any_of(words: str) -> re.Pattern[str]:
    """Finds the words of a list in folded text."""
    choices = sorted(ranks(words), key=len, reverse=True)
    # One test for the start of a word is many times quicker than one for each choice.
    runs = groupby(choices, lambda choice: choice.lstrip("*") < "\u0e00")
    patterns = (
        (r"(?<![\w'])(?:{})(?![\w'])" if is_spaced else "{}")
        .format("|".join(run))
        .replace("_", r"\s+")
        .replace("*", r"\w*")
        for is_spaced, run in runs
    )
    return re.compile("|".join(patterns) or "(?!)")


def lexicon_for(text: str) -> Lexicon:
    sample = fold(text[:_SAMPLE])
    words = re.findall(r"[\u3040-\u9fff]|\w+", sample)
    hits = [sum(word in known.function_words for word in words) for known in _KNOWN]
    if 12 * max(hits) >= len(words):
        return _KNOWN[hits.index(max(hits))]
    if len(re.findall("[\u4e00-\u9fff]", sample)) > len(words) / 2:
        return _CHINESE
    return ENGLISH if text[:_SAMPLE].isascii() and len(words) < 150 else UNKNOWN


UNKNOWN = Lexicon("unknown")
ENGLISH = Lexicon(
    "English",
    "the a an and of to in is are was were be been it its you your we our that this for with on at"
    " by from or as has have had will they he she his her their i my if not do does there",
    "zero one two three four five six seven eight nine ten eleven twelve/dozen thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty"
    " ninety hundred thousand",
    "first/once/single second/twice/both/double/pair/couple third/thrice/triple fourth fifth sixth"
    " seventh eighth ninth tenth eleventh twelfth/noon/midday/midnight",
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug"
    " september/sep/sept october/oct november/nov december/dec",
    "monday/mondays/mon tuesday/tuesdays/tue/tues wednesday/wednesdays/wed"
    " thursday/thursdays/thu/thurs friday/fridays/fri saturday/saturdays/sat sunday/sundays/sun",
    "not no never cannot *n't",
    "without avoid* prevent* refus* refrain* prohibit* forbid* ban banned barred unless until only"
    " except* exclud* instead rather absen* lack* fail* stop* ceas* free off away out_of"
    " none nobody"
    " nothing neither nor nowhere hardly rarely scarcely few less least most up_to within under"
    " maximum minimum limit* optional yet still miss* deny denie* declin* reject* skip* ignor*"
    " disabl* dis* un* non* *less imposs* in*ble in*ent in*ate invalid illegal regardless whatever"
    " whether even however but wait* before too doubt* forg* omit* zero"
    " suspend* cancel* closed shut out leave alone let_go resist* withh* clear separate*",
    "must shall have_to has_to need_to needs_to required obliged mandatory",
    "should ought_to",
    "may can might could optional optionally allowed_to permitted_to",
)
GERMAN = Lexicon(
    "German",
    "der die das und ist sind ein eine einen dem den des zu mit von im fur auf sie du wir ihr ihre"
    " nicht werden wird bei bitte",
    "null eins zwei drei vier funf sechs sieben acht neun zehn elf zwolf dreizehn vierzehn funfzehn"
    " sechzehn siebzehn achtzehn neunzehn zwanzig dreißig vierzig funfzig sechzig siebzig achtzig"
    " neunzig hundert tausend",
    "einmal/ein/eine/einen/einem/einer/erste/ersten zweimal/beide/zweite/zweiten"
    " dreimal/dritte/dritten viermal/vierte/vierten",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "montag/montags dienstag/dienstags mittwoch/mittwochs donnerstag/donnerstags freitag/freitags"
    " samstag/samstags/sonnabend sonntag/sonntags",
    "nicht kein* nie niemals",
    "ohne verbot* untersag* vermeid* nur erst außer nichts niemand* weder statt ausgeschlossen"
    " hochstens *frei *los un*",
    "muss* verpflichtet",
    "soll*",
    "darf* durf* kann* konn*",
)
_CHINESE = Lexicon(
    "Chinese",
    "的 了 是 在 请 和 为 们 这",
    "零 一 二/两 三 四 五 六 七 八 九 十",
    weekdays="周一/星期一 周二/星期二 周三/星期三 周四/星期四 周五/星期五 周六/星期六"
    " 周日/星期日/星期天",
    negations="不 没 勿 禁止 严禁",
    denials="别 无 未 非 否 免 只 仅 谢绝",
    must="必须 务必 须",
    should="应该 建议",
    may="可以",
)
_KNOWN = (
    ENGLISH,
    GERMAN,
    _CHINESE,
    Lexicon(
        "French",
        "le la les de des du et est sont un une vous votre nous pour dans au aux en sur"
        " pas ne a l d",
        "zero - deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze"
        " seize - - - vingt trente quarante cinquante soixante - - - cent mille",
        "un/une/premier/premiere deuxieme/second/seconde troisieme quatrieme - - - - - -"
        " - midi/minuit",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "lundi/lundis mardi/mardis mercredi/mercredis jeudi/jeudis vendredi/vendredis"
        " samedi/samedis dimanche/dimanches",
        "pas jamais aucun*",
        "ne n'* non ni sans interdi* defen* evit* seul* uniquement sauf rien personne"
        " imposs* in*ble",
        "doit doivent devez dois devons faut obligatoire*",
        "devrai* devriez",
        "peut peuvent pouvez peux pouvons",
    ),
    Lexicon(
        "Spanish",
        "el la los las de del y es son un una en con por para que su tu se al no a esta lo",
        "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince"
        " dieciseis diecisiete dieciocho diecinueve veinte treinta cuarenta cincuenta sesenta"
        " setenta ochenta noventa cien/ciento mil",
        "un/una/primer/primero/primera segundo/segunda/ambos tercer/tercero/tercera cuarto",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "lunes martes miércoles jueves viernes sábado/sabados domingo/domingos",
        "no nunca jamas ningun*",
        "sin ni nada nadie tampoco prohib* evit* solo excepto salvo impos* in*ble",
        "debe debes deben debera* debemos tiene_que tienes_que tienen_que hay_que obligatori*",
        "deberia*",
        "puede* podra* podemos",
    ),
    Lexicon(
        "Italian",
        "il lo la le gli di del della e sono un una in con per che non al alla alle si da nel",
        "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici"
        " quattordici"
        " quindici sedici diciassette diciotto diciannove venti trenta quaranta cinquanta sessanta"
        " settanta ottanta novanta cento mille",
        "un/una/primo/prima secondo/seconda/entrambi terzo/terza quarto",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre"
        " dicembre",
        "lunedì martedì mercoledì giovedì venerdì sabato domenica",
        "non mai nessun*",
        "no senza vietat* divieto evit* solo tranne niente nulla imposs*",
        "deve devi devono dovete obbligatori*",
        "dovre*",
        "puo puoi possono potete",
    ),
    Lexicon(
        "Portuguese",
        "o a os as de do da dos das e um uma em no na com por para que nao seu sua se ao",
        "zero - dois/duas tres quatro cinco seis sete oito nove dez onze doze treze catorze quinze"
        " dezesseis dezessete dezoito dezenove vinte trinta quarenta cinquenta sessenta setenta"
        " oitenta noventa cem mil",
        "um/uma/primeiro/primeira segundo/ambos terceiro/terceira",
        "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
        "segunda/segundas terça/tercas quarta/quartas quinta/quintas sexta/sextas sábado/sabados"
        " domingo/domingos",
        "nao nunca nenhum*",
        "sem nem nada ninguem proibid* evit* so apenas exceto imposs*",
        "deve devem deves tem_de tem_que obrigatori*",
        "deveria*",
        "pode podem podes",
    ),
    Lexicon(
        "Dutch",
        "de het een en van is zijn je u uw we wij met voor op niet te dat in om bij",
        "nul - twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien"
        " zestien zeventien achttien negentien twintig dertig veertig vijftig zestig zeventig"
        " tachtig negentig honderd duizend",
        "een/eenmaal/eerste tweemaal/beide/tweede driemaal/derde vierde",
        "januari februari maart april mei juni juli augustus september oktober november december",
        "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
        "niet geen nooit",
        "zonder verboden vermijd* alleen pas behalve niets niemand on*",
        "moet* dient dienen verplicht",
        "",
        "mag mogen kan kun kunt kunnen",
    ),
    Lexicon(
        "Russian",
        "и в на не с по для что к от до за вы мы из о это",
        "ноль один два/две/двух три/трех четыре/четырех пять/пяти шесть/шести семь/семи"
        " восемь/восьми девять/девяти десять/десяти",
        months="января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
        weekdays="понедельник/понедельникам вторник/вторникам среду/средам четверг/четвергам"
        " пятницу/пятницам субботу/субботам воскресенье/воскресеньям",
        negations="не нет нельзя",
        denials="без запре* только кроме ни* не*",
        must="долж* обязан* необходимо нужно",
        should="следует",
        may="может* могут можно",
    ),
    Lexicon(
        "Japanese",
        "の は を に が て と ま す し く い",
        "零 一 二 三 四 五 六 七 八 九 十",
        weekdays="月曜 火曜 水曜 木曜 金曜 土曜 日曜",
        negations="ない ません なかった 禁止",
        denials="ず 不 無 未 非 なく なし 遠慮 控え のみ だけ 厳禁 かね",
        must="必須 必要",
    ),
)
