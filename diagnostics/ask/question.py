"""Read a question in ordinary English: which places it names, and what it asks about them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from diagnostics.phrases import listed
from plants.plant import Plant
from plants.sisters import member_of
from sensors.errors import InputError
from sensors.names import nearest

Kind = Literal["influences", "influenced", "connection"]  # what acts on X; what X acts on; how X and Y are joined
Words = tuple[str, ...]

MAX_LENGTH = 1000
FORMS = 'Ask "which lines influence X", "what does X influence" or "how is X connected to Y".'

_JOINS = re.compile(
    r"connect(s|ed|ions?)?|link(s|ed)?|relat(es?|ed|ions?|ionship)|join(s|ed)?|paths?|routes?|between|way"
)
# The name before one of these acts, and the name after it is acted on.
_ACTS = re.compile(
    r"(influenc|driv|caus|chang|determin|contribut|discharg|rais|reduc)(es?|ed|en|ing|ers?)|"
    r"(affect|effect|impact|act|enter|matter|lead|feed|drain|leak|control|run|send|explain|lower)(s|ed|ing)?|"
    r"suppl(y|ies|ied|ying)|reach(es|ed)?|go(es|ing)?|fed|into|upstream|inputs?|inlets|inflows?|incoming|sources|"
    r"consequences?"
)
# With one of these it is the other way round.
_FOLLOWS = re.compile(
    r"depend(s|ent|ing)?|rel(y|ies)|leav(es?|ing)|receives?|sensitive|downstream|outputs|outlets|outflows?|outgoing|"
    r"dependents|happens?|starts?"
)
_FILLER = frozenset(
    """a about all also an and any anything are as at backpressure be been being biggest by can
    closed come comes coming component components could degrade degrades did direct do does else end
    ends equipment everything exactly factors fail fails find flow flowing flows for from get gets
    give got has have high how i if important in indirect is it its just key know largest level like
    line lines list low main major me might most much my node nodes now of on one ones open other
    our out part parts performance pipe pipes piping plant please possible pressure see sensor
    should show steam stream streams tag tell temperature that the their there these
    thing things this through to today trace trip trips upon vacuum want was water we were what when
    where whether which who why will with would you""".split()  # noqa: SIM905
)
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_OFTEN_MISSPELT = ("influence", "influences", "influenced", "affect", "affects", "connected", "which", "between")


@dataclass(frozen=True)
class Question:
    kind: Kind
    names: tuple[str, ...]  # ids of nodes or lines, or tags: two for a connection, else one


def read_question(plant: Plant, text: str) -> Question:
    """Raises InputError, with suggestions, where a name or the question itself is not understood."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"the question is longer than {MAX_LENGTH} characters. {FORMS}")
    names, words = _Names(plant, text), _words(text)
    spans = names.spans(words)
    named = {position for start, end in spans for position in range(start, end)}
    words = tuple(word if position in named else _respelt(word) for position, word in enumerate(words))
    rest = [word for position, word in enumerate(words) if position not in named]
    wanted = 2 if _asks_about_two(rest) else 1
    phrases = _phrases(words, named)
    if len(phrases) < wanted:  # a plant may have a line called `steam`, or a tag called NO
        phrases += [(position, position + 1) for position, word in enumerate(words) if names.is_common_word(word)]
        phrases = sorted(phrases[:wanted])
    elif len(phrases) > wanted:
        phrases = [span for span in phrases if _may_be_name(words, named, *span)] or phrases[-wanted:]
    if not phrases:
        raise InputError(f"the question names no node, line or tag. {FORMS}")
    found = tuple(names.resolve(words[start:end]) for start, end in phrases)
    if len(found) == 1 and wanted == 1:
        return Question(_direction(words[: phrases[0][0]], words[phrases[0][1] :]), found)
    is_list = len(found) == 2 and words[phrases[0][1]] in ("and", "or") and not any(map(_JOINS.fullmatch, rest))
    if len(found) != 2 or is_list:
        raise InputError(f"the question names {listed(found)}. {FORMS}")
    return Question("connection", found)


def _words(text: str) -> Words:
    """Lower-case words and numbers, so that `condenser3`, "Condenser No. 3" and "third condenser" are alike."""
    plain = re.sub(r"['\u2019]s\b", "", text.casefold()).replace("->", " to ")
    spaced = " ".join(re.findall(r"[^\W\d_]+|\d+", plain))
    for digit, (number, ordinal) in enumerate(zip(_NUMBERS, _ORDINALS, strict=True), start=1):
        spaced = re.sub(rf"(?<!which)(?<!the) {number}\b", f" {digit}", spaced)
        spaced = re.sub(rf"\b{ordinal} (\w+)", rf"\1 {digit}", spaced)
    spaced = re.sub(r"\b(high|intermediate|low) pressure (?=turbine|heater|ex)", lambda m: f"{m[1][0]}p ", spaced)
    return tuple(re.sub(r"(?<= )(no|nr|number) (?=\d)", "", spaced).split())


def _is_cue(word: str) -> bool:
    return any(cue.fullmatch(word) for cue in (_JOINS, _ACTS, _FOLLOWS))


def _is_common(word: str) -> bool:
    return word in _FILLER or _is_cue(word) or word.endswith(("tly", "ally", "gly", "nly", "bly", "ely"))


def _respelt(word: str) -> str:
    return word if _is_common(word) else (nearest(word, _OFTEN_MISSPELT, cutoff=0.8) or [word])[0]


def _phrases(words: Words, named: set[int]) -> list[tuple[int, int]]:
    """Where each run of naming words starts and ends. So "condenser 4" is not taken for the node `condenser`."""
    marks = "".join(
        "N" if position in named or not _is_common(word) else "o" if word == "of" else " "
        for position, word in enumerate(words)
    )
    return [match.span() for match in re.finditer("N(o?N)*", marks)]


def _may_be_name(words: Words, named: set[int], start: int, end: int) -> bool:
    """False for a stray word, as in "which extractions influence X"."""
    is_listed = {"and", "or"} & set(words[max(start - 2, 0) : end + 1])
    return bool(is_listed or named & set(range(start, end)) or any(map(str.isdigit, words[start:end])))


def _asks_about_two(rest: list[str]) -> bool:
    """Whether the words around the names leave room for two: "how is X connected to Y", "does X affect Y"."""
    text = " ".join(rest)
    if any(map(_JOINS.fullmatch, rest)):
        return bool(re.search(r"\bbetween\b|\bfrom\b.*\bto\b|^(how|is|are)\b(?! there any)", text))
    if re.search(r"\b(what|which|lines|pipes|any\w*)\b", text):
        return bool(re.search(r"\b(influence|effect|impact) of\b.* on\b", text))
    return bool(re.match(r"(how )?(does|is|can|could|will|would|might)\b(?! (you|i|we)\b)", text))


def _direction(before: Words, after: Words) -> Kind:
    """Whether the one name, between `before` and `after`, acts or is acted on."""
    words = (*before, *after)
    text = " ".join(words)
    if re.search(r"\b(influences?|effects?|impacts?|consequences?) of\b", text):
        return "influenced"
    cues = [i for i, word in enumerate(words) if _ACTS.fullmatch(word) or _FOLLOWS.fullmatch(word)]
    cues = cues or [i for i, word in enumerate(words) if re.fullmatch("flow(s|ing)?|com(es?|ing)|gets?|from", word)]
    if not cues:
        if not all(map(_is_common, words)):
            raise InputError(f"the question is not understood. {FORMS}")
        return "influences"
    # The verb that matters is the first after the name ("what lines does X feed"), or else the last before it.
    cue = next((i for i in cues if i >= len(before)), cues[-1])
    word, name_is_first = words[cue], cue >= len(before)
    if name_is_first and re.fullmatch(r"(in|out)(puts|lets|flows|coming|going)", word):
        name_is_first = False  # "X's inputs" are the inputs of X
    if word in ("upstream", "downstream") and not {"of", "from"} & set(words[cue:]):
        name_is_first = False  # "X upstream"
    tail = " ".join(words[cue:] if name_is_first else before[cue:])
    is_passive = "by" in words or (name_is_first and word.endswith("ed") and bool({"is", "are"} & set(before)))
    is_outward = word not in ("upstream", "downstream") and bool(re.search(r"\b(from|out)\b(?!.* (in)?to\b)", tail))
    is_reversed = is_passive or is_outward or bool(_FOLLOWS.fullmatch(word))
    return "influenced" if name_is_first != is_reversed else "influences"


class _Names:
    """Every way to name a node, line or tag of one plant."""

    def __init__(self, plant: Plant, question: str) -> None:
        self.plant, self.question = plant, question
        self.exact: dict[Words, list[tuple[int, str]]] = defaultdict(list)
        for rank, section in enumerate((list(plant.nodes), list(plant.lines), list(plant.sensors))):
            for entry_id in section:
                for spelling in {_words(entry_id), _words(plant.label(entry_id))}:
                    self.exact[spelling].append((rank, entry_id))

    def is_common_word(self, word: str) -> bool:
        return (word,) in self.exact and _is_common(word)

    def spans(self, words: Words) -> list[tuple[int, int]]:
        """Where names are spelt out in full. Inside one, a word such as "feed" or "of" is not read as English."""
        spans, start, longest = [], 0, max(map(len, self.exact))
        while start < len(words):
            ends = range(min(start + longest, len(words)), start, -1)
            end = next((end for end in ends if words[start:end] in self.exact), start)
            if end > start + 1 or (end > start and not _is_common(words[start])):
                spans.append((start, end))
            start = max(end, start + 1)
        return spans

    def resolve(self, phrase: Words) -> str:
        matches, typed = self._matches(phrase), " ".join(phrase)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"{typed!r} could be {self._choices(matches)}. Name one by its id.")
        if near := self._near(phrase):
            raise InputError(f"no node, line or tag is called {typed!r}. Did you mean {self._choices(near)}?")
        nodes = self._choices(list(self.plant.nodes))
        raise InputError(f"no node, line or tag is called {typed!r}. Name a node such as {nodes}. {FORMS}")

    def _matches(self, phrase: Words) -> list[str]:
        if ranked := self.exact.get(phrase):
            verbatim = [name for _, name in ranked if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.question)]
            return verbatim[:1] or [name for rank, name in ranked if rank == min(ranked)[0]]
        wanted = _terms(phrase) - {"of"}
        return [node for node in self.plant.nodes if wanted <= self._description(node)]

    def _description(self, node_id: str) -> set[str]:
        """All that a node may be called by, so that "the LP3 condenser" finds Condenser 3."""
        node, (_, member) = self.plant.nodes[node_id], member_of(self.plant, node_id) or ("", "")
        spellings = [_words(text) for text in (node_id, node.name or "", node.type, member)]
        return {term for words in spellings for term in _terms(words) | {w for w in words if not w.isdigit()}}

    def _near(self, phrase: Words) -> list[str]:
        spelt = {" ".join(words): min(ranked)[1] for words, ranked in self.exact.items()}
        near = [spelt[match] for match in nearest(" ".join(phrase), spelt, count=4)]
        within = [min(self.exact[phrase[start:end]])[1] for start, end in self.spans(phrase)]
        return list(dict.fromkeys(within + near))

    def _choices(self, names: list[str]) -> str:
        labels = ((name, self.plant.label(name)) for name in names[:6])
        shown = [name if _words(label) == _words(name) else f"{name} ({label})" for name, label in labels]
        return listed(shown + [f"{len(names) - 6} more"] * (len(names) > 6), "or")


def _terms(words: Words) -> set[str]:
    """Words with their numbers attached, so that "group 3 of LP2" is not "group 2 of LP3"."""
    return set(re.sub(r" (?=\d)", "_", " ".join(words)).split())
