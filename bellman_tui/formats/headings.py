"""The headings that people give to the columns of a table, and the column that each means."""

import re
from functools import lru_cache

from bellman_tui.model.numerals import plain

HEADINGS = {  # not a message
    "state": "s from fromstate source src currentstate statefrom st",
    "action": "a act actions move at",
    "next_state": "nextstate s' sprime state' snext next to tostate stateto target dest "
    "destination s2 ns newstate successor st+1",
    "probability": "p pr prob proba probabilities transitionprobability "
    "transitionprob chance pi π t",
    "reward": "r rewards rew payoff rt+1",
    "done": "terminated terminal ends end isterminal isdone endofepisode endsepisode episodeend",
    "value": "v values v* utility u",
    "episode": "ep trial",
}
_COLUMN_BY_WORD = {
    word: column for column, synonyms in HEADINGS.items() for word in [column, *synonyms.split()]
}
_PRIME = re.compile("[′’`´]")
_BRACKETED = re.compile(r"[(\[].*[)\]]")  # as in P(s′|s,a) or reward [$]
_PUNCTUATION = re.compile(r"[\s_\-.:#{}\ufeff]")


@lru_cache(maxsize=256)
def column_for(heading: str) -> str | None:
    """The column that a heading stands for, however it is capitalised and punctuated."""
    word = _PRIME.sub("'", heading)
    word = _BRACKETED.sub("", word)
    word = _PUNCTUATION.sub("", plain(word).casefold())
    return _COLUMN_BY_WORD.get(word)
