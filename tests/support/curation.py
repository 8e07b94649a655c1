"""A small Chinese project in which 打 has collocations, gold and open instances."""

from uuid import uuid4

from annotation.services.collocations.judgements import save_judgement
from annotation.stats.entries import Collocation
from tests.support.files import make_instance_row

PHONE, BALL, HE = (
    Collocation(*pair) for pair in (("电话", "right"), ("篮球", "right"), ("他", "left"))
)

# 30 tokens, and 打 is 6 of them.
BACKGROUND = """\
他/r 打/v 电话/n 。/w
我/r 打/v 电话/n 。/w
你/r 打/v 电话/n 。/w
他/r 打/v 篮球/n 。/w
我/r 打/v 毛衣/n 。/w
我/r 打/v 了/u 人/n 。/w
人/n 买/v 毛衣/n 了/u 。/w
"""


def import_curation_data(importer, include_test_split=True):
    """Import the inventory, background corpus and instances of 打 with `importer`."""
    importer(
        "inventory", [{"lemma": "打", "sense": s, "gloss": f"to {s}"} for s in ("call", "play")]
    )
    importer("background", BACKGROUND)
    rows = [
        make_instance_row("他[打]电话来。", "call"),
        make_instance_row("她[打]电话去。", "call"),
        make_instance_row("猫[打]电话，很好玩。", "play"),
        make_instance_row("今天[打]篮球。"),
        make_instance_row("明天[打]篮球。"),
        make_instance_row("明天[打]电话。"),
    ]
    if include_test_split:
        rows.append(make_instance_row("考官[打]电话。", "play", split="test"))
    importer("instances", rows)


def judge_collocation(member, collocation, decision, settle=False):
    """Save the judgement of `member` on `collocation`, and return the entry.

    `decision` is a sense's source id or a status.
    """
    word = member.project.words.get(lemma="打")
    sense = word.senses.filter(source_id=decision).first()
    status = "sense" if sense else decision
    save_judgement(member, uuid4(), word.pk, collocation, status, sense and sense.pk, settle)
    return word.entries.filter(**collocation._asdict()).first()
