"""Tests of paginating instances for the API."""

import pytest

from annotation.models import Instance
from annotation.services.instances import listing
from tests.support.tagging import create_instances, create_member


@pytest.mark.parametrize("filters", [{}, {"split": "test"}])
def test_large_offsets_paginate_correctly_for_annotators(project, importer, monkeypatch, filters):
    monkeypatch.setattr(listing, "_MAX_SCANNED_OFFSET", 0)
    annotator = create_member(project, "li")
    for lemma, count, split in (("打", 3, "test"), ("花", 4, "train"), ("花", 2, "test")):
        create_instances(importer, count, lemma=lemma, split=split)
        instances = Instance.objects.filter(**filters)
        ids = [
            instance.pk
            for instance in sorted(
                instances, key=lambda instance: (instance.word_id, instance.shuffle_key)
            )
        ]
        for offset in range(len(ids) + 2):
            page = listing.list_instance_ids(annotator, "", filters, offset, 2)
            assert page == (len(ids), ids[offset : offset + 2])
