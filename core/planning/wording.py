"""Other words for the prompts that ship with the package, so that a training set does not repeat a few sentences.

Each phrase is drawn once for a clip. Words for a pace are drawn from those that are true of it.
"""

import re
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import TypeAlias

import numpy as np


class Pace(Enum):
    SLOW = "slow"
    USUAL = "usual"
    QUICK = "quick"


Choices: TypeAlias = str
"""Text in which each `(a|b|)` is one choice. They do not nest."""

_WALKS: Mapping[Pace, Choices] = {
    Pace.SLOW: "(walks|walks|strolls|ambles|moves|makes their way) "
    "(slowly |leisurely |unhurriedly |at an easy pace |at a slow pace |without hurry |with slow steps |calmly )",
    Pace.USUAL: "(walks|walks|walks forward|goes|heads|moves|makes their way) "
    "(|casually |calmly |naturally |steadily |at a normal pace |at a steady pace |with even steps )",
    Pace.QUICK: "(walks|walks|strides|goes|heads|moves|makes their way) "
    "(quickly |briskly |swiftly |purposefully |at a brisk pace |at a fast pace |with quick steps |energetically )",
}
_ADVERBS: Mapping[Pace, Choices] = {
    Pace.SLOW: "(slowly |gently |carefully |gradually |)",
    Pace.USUAL: "(|calmly |casually |smoothly |naturally )",
    Pace.QUICK: "(|briskly |swiftly |smoothly |quickly )",
}
_PHRASES: Mapping[str, Choices] = {
    "walks toward": "{walks}(toward|towards|up to|over to|to|across to|over toward|in the direction of)",
    "walks while carrying": "{walks}(while carrying|while holding|and carries|with)",
    "turns around": "{adverb}(turns around|turns round|turns their body around|pivots around)",
    "turns to": "{adverb}(turns to|turns toward|turns their body to|pivots to)",
    "the left in place": "(the|their) left( in place| on the spot| where they stand|)",
    "the right in place": "(the|their) right( in place| on the spot| where they stand|)",
    "sits down on": "{adverb}(sits down on|sits on|takes a seat on|lowers their body and sits on|"
    "bends their knees and sits on|sits back onto|lowers their hips to sit on)",
    "stands up from": "{adverb}(stands up from|gets up from|rises from|gets to their feet from|pushes up from)",
    "sits up straight": "(sits up straight|keeps their back straight|sits upright|holds an upright posture)",
    "perches on": "{adverb}(perches on|sits on|sits down on|takes a seat on)",
    "sits at the table": "(sits|is seated|stays seated) at the table",
    "crosses their legs": "{adverb}(crosses their legs|crosses one leg over the other)",
    "stretches their legs out": "(stretches their legs out|extends their legs|straightens their legs)",
    "rests one ankle": "{adverb}(rests|puts|lays|props) one ankle",
    "slides down and slouches": "{adverb}(slides down and slouches|slouches|slumps down|sinks down and slouches)",
    "swings their legs": "{adverb}(swings|lifts|brings) their legs",
    "leans back": "{adverb}(leans back|leans backward|settles back)",
    "leans back in": "{adverb}(leans back|leans backward|reclines) on",
    "leans forward": "{adverb}(leans forward|bends forward|leans in)",
    "leans over": "{adverb}(leans over|bends over|stoops over)",
    "rests both": "(rests|puts|places|lays) both",
    "lies down": "{adverb}(lies down|lowers their body to lie|eases down to lie)",
    "squats down and": "{adverb}(squats down|crouches|crouches down|bends down) and",
    "reaches out and": "{adverb}(reaches out|reaches forward|extends an arm|reaches over) and",
    "grasps the": "(grasps|grabs|takes hold of|grips|takes) the",
    "takes the handle": "(takes|grasps|grabs|takes hold of|grips) the handle",
    "lifts the": "{adverb}(lifts|picks up|raises|lifts up) the",
    "stands upright": "(stands upright|stands up straight|straightens up)",
    "sets the": "{adverb}(sets|puts|places|lays) the",
    "lets go": "(lets go|releases their grip|takes their hands away)",
    "while holding": "(while holding|while carrying|as they hold)",
    "stands still": "(stands still|stands in place|stays standing|stands idle|stands motionless)",
    "keeps still": "(keeps still|stays still|does not move)",
    "opens the": "{adverb}opens the",
    "closes the": "{adverb}(closes|shuts) the",
    "with one hand": "(with one hand|with a single hand|using one hand)",
    "with one hand raised": "with (one|a) hand (raised|lifted)",
    "presses the": "(presses|pushes) the",
    "a few careful steps": "(a few|some|several) (careful|small|short|cautious) steps",
    "steps sideways": "{adverb}(steps sideways|sidesteps|edges sideways|shuffles sideways)",
    "pulls it out": "(pulls it out|pulls it back|draws it out|slides it out)",
    "scoots the": "{adverb}(scoots|shuffles|slides|pulls) the",
    "slides over": "{adverb}(slides over|shifts over|scoots over)",
}
_ANY_PHRASE = re.compile(rf"\b(?:{'|'.join(sorted(_PHRASES, key=len, reverse=True))})\b")
_CHOICE = re.compile(r"\(([^()]*)\)")
_PLACEHOLDER = re.compile(r"\\\{\w+\\\}")


class Wording:
    """One clip's. A prompt that one of the user's `own_templates` gave stays as they wrote it."""

    def __init__(self, random: np.random.Generator, own_templates: Iterable[str] = ()) -> None:
        self._random = random
        self._own = [re.compile(_PLACEHOLDER.sub(".*", re.escape(one.rstrip(". ")))) for one in own_templates if one]
        self._drawn: dict[str, str] = {}
        self._adverbs: set[str] = set()

    def of(self, prompt: str, pace: Pace) -> str:
        """The same prompt always gets the same words, since stages that share theirs are one prompt for Kimodo."""
        if prompt not in self._drawn:
            is_the_users = any(own.match(prompt) for own in self._own)
            self._drawn[prompt] = prompt if is_the_users else self._reworded(prompt, pace)
        return self._drawn[prompt]

    def _reworded(self, prompt: str, pace: Pace) -> str:
        first = _ANY_PHRASE.search(prompt)

        def other_words(phrase: re.Match[str]) -> str:
            adverb = _ADVERBS[pace] if first and phrase.start() == first.start() else ""  # one a sentence is enough
            return _CHOICE.sub(self._choose, _PHRASES[phrase[0]].format(walks=_WALKS[pace], adverb=adverb))

        return _ANY_PHRASE.sub(other_words, prompt)

    def _choose(self, choice: re.Match[str]) -> str:
        """No adverb comes twice in a clip, while there is another."""
        options = choice[1].split("|")
        chosen = str(self._random.choice([one for one in options if one not in self._adverbs] or options))
        if chosen.endswith("ly "):
            self._adverbs.add(chosen)
        return chosen
