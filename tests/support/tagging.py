"""Helpers that create instances, annotators and labels in a small project."""

from uuid import uuid4

from django.contrib.auth.models import User

from annotation.models import Gold, Instance, Member, Sense
from annotation.services.labels.submission import save_label
from tests.support.files import make_instance_row

INVENTORY = [
    {"lemma": "打", "sense": name, "gloss": gloss}
    for name, gloss in (("hit", "击"), ("call", "通话"), ("play", "玩"))
] + [{"lemma": "花", "sense": name} for name in ("flower", "spend")]


def create_instances(importer, count, sense="", lemma="打", **columns):
    """Import `count` instances of `lemma` with the gold `sense`, and return their ids."""
    existing_ids = set(Instance.objects.values_list("pk", flat=True))
    importer("inventory", INVENTORY)
    rows = [
        make_instance_row(f"第{len(existing_ids) + n}个人[{lemma}]了。", sense, **columns)
        for n in range(count)
    ]
    importer("instances", rows)
    return sorted(set(Instance.objects.values_list("pk", flat=True)) - existing_ids)


def get_sense_id(source_id):
    return Sense.objects.get(source_id=source_id).pk


def create_member(project, name, role=Member.Role.ANNOTATOR):
    return project.members.create(name=name, role=role, user=User.objects.create_user(name))


def label_instance(member, instance_id, source_ids="", **options):
    """Save a label by `member` with the senses in the space-separated `source_ids`."""
    save_label(
        member,
        uuid4(),
        instance_id,
        [get_sense_id(source_id) for source_id in source_ids.split()],
        "single",
        **options,
    )


def get_state_and_gold(instance_id):
    """Return the instance's state, and its gold senses or special tag as a string."""
    gold = Gold.objects.filter(pk=instance_id).first()
    gold_text = gold and (
        gold.special or " ".join(map(str, Sense.objects.filter(pk__in=gold.senses)))
    )
    return Instance.objects.get(pk=instance_id).state, gold_text
