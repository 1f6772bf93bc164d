"""What the cells of evidence mean: answers, marks and verdicts."""

import decimal
import hashlib
import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.arrays import Ints
from rubric_pipeline.labels.columns import Coded
from rubric_pipeline.tables.evidence import VERDICTS

UNREADABLE, EMPTY = -2, -1
WRONG, RIGHT = 0, 1
ACCEPT, REJECT, ABSTAIN = range(len(VERDICTS))

MARK_WORDS = dict.fromkeys(("0", "0.0", "false", "no", "incorrect", "wrong"), WRONG) | dict.fromkeys(
    ("1", "1.0", "true", "yes", "correct", "right"), RIGHT
)
MARKS = pa.array(["false", "true"])
VERDICT_WORDS = {verdict: code for code, verdict in enumerate(VERDICTS)}

LONGEST_KEPT = 200
"""A longer text may hold a model's reasoning, which is never stored."""

_NUMBER = re.compile(r"[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)([eE][+-]?\d{1,4})?")
_EXACT = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


def trimmed(column: Coded) -> Coded:
    """The column without the space around its values. A value that is only space is empty."""
    text = pc.utf8_trim_whitespace(column.values)
    return column.with_values(pc.if_else(pc.equal(text, ""), None, text))


def words(column: Coded, vocabulary: Mapping[str, int]) -> Ints:
    """Each row's code in `vocabulary`, whatever its case, or EMPTY, or UNREADABLE."""
    position = pc.index_in(pc.utf8_lower(column.values), pa.array(list(vocabulary))).fill_null(-1).to_numpy()
    return column.spread(np.array([*vocabulary.values(), UNREADABLE], np.int8)[position], EMPTY)


def answers_of(tables: Sequence[pa.Table], names: Sequence[str]) -> tuple[list[Ints], pa.Array]:
    """The columns `names` as codes in one sorted list of answers, so that they can be compared."""
    renamed = [
        pa.table({"answer": table[name]}) if name in table.column_names else table.select(["line"])
        for name in names
        for table in tables
    ]
    answers = trimmed(Coded.of(renamed, "answer")).in_order()
    return np.split(answers.codes, len(names)), answers.values


def meanings(answers: pa.Array, equivalence: str) -> Ints:
    """For each answer a number that equivalent answers share, and last EMPTY, so that an empty code finds it."""
    if equivalence == "exact":
        return np.append(np.arange(len(answers)), EMPTY).astype(np.int32)
    canonical = map(str.casefold if equivalence == "casefold" else _as_number, answers.to_pylist())
    return np.append(pa.array(canonical, pa.string()).dictionary_encode().indices, EMPTY).astype(np.int32)


def _as_number(answer: str) -> str:
    if not _NUMBER.fullmatch(answer):
        return answer
    # Decimals, because long whole numbers that differ can be one float.
    return str(_EXACT.normalize(decimal.Decimal(answer.replace(",", ""))) or 0)


def storable(texts: pa.Array) -> pa.Array:
    """The texts, with each long one replaced by its digest."""
    is_long = pc.greater(pc.utf8_length(texts), LONGEST_KEPT).fill_null(False)
    digests = [f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:16]}" for text in texts.filter(is_long).to_pylist()]
    return pc.replace_with_mask(texts, is_long, pa.array(digests, texts.type))
