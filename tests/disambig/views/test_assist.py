"""The pages for disambiguation, sense induction, label issues and encoders."""

import pytest
from django.urls import reverse

from annotation.models import Job, Label, Member, Suggestion
from disambig.services.inference.text_input import MAX_PASTE_LENGTH
from disambig.services.suggestions.sense_induction import summarise_clusters
from tests.support.assistance import (
    INVENTORY,
    PHONE_SENTENCES,
    PLAY_SENTENCES,
    make_instance_rows,
    run_queued_tasks,
)

pytestmark = pytest.mark.usefixtures("encoder_registry")
Role = Member.Role


@pytest.fixture
def training_gold(importer):
    importer("inventory", INVENTORY)
    importer(
        "instances",
        make_instance_rows(PHONE_SENTENCES, "phone") + make_instance_rows(PLAY_SENTENCES, "play"),
    )


def test_pasted_text_is_tagged_escaped_and_private(training_gold, project, client_factory):
    url, text = reverse("disambig:disambiguate", args=[project.pk]), "<b>𠮷</b>\r\n去操场打了篮球。"
    page = client_factory(Role.VIEWER).post(url, {"text": text, "method": "auto"}, follow=True)
    [answer] = page.context["answers"]
    assert answer["before"] + answer["surface"] + page.context["rest"] == text.replace("\r", "")
    assert (answer["surface"], answer["sense"].source_id) == ("打", "play")
    assert "<b>𠮷" not in page.text
    assert "𠮷" not in client_factory(Role.CURATOR).get(url).text


def test_ties_notes_and_margins_are_explained(training_gold, project, owner_client):
    def submit_text(text, method):
        url = reverse("disambig:disambiguate", args=[project.pk])
        return owner_client.post(url, {"text": text, "method": method}, follow=True).text

    tied_page = submit_text("外面打了雷。", "lesk")
    assert "1 answer is a fallback" in tied_page
    assert "Several senses tie" in tied_page
    svm_page = submit_text("去操场打了篮球。", "dictionary-svm")
    assert "The dictionary is empty" in svm_page
    assert "margins, not probabilities" in svm_page
    assert "fallback" not in svm_page.lower()


@pytest.mark.parametrize(
    ("text", "method", "message"),
    [("打" * (MAX_PASTE_LENGTH + 1), "auto", "Upload it as a file"), ("打", "gloss", "operator")],
    ids=["too long", "no encoder"],
)
def test_untaggable_text_shows_the_reason(project, owner_client, text, method, message):
    url = reverse("disambig:disambiguate", args=[project.pk])
    assert message in owner_client.post(url, {"text": text, "method": method}).text


def test_with_an_encoder_the_worker_tags_the_paste(
    training_gold, project, owner_client, encoder_registry, encoder
):
    encoder_registry.add_encoder(encoder.name, "zh")
    url = reverse("disambig:disambiguate", args=[project.pk])
    owner_client.post(url, {"text": "去操场打了篮球。", "method": "auto"})
    assert not encoder.cache.path.exists()
    run_queued_tasks()
    assert owner_client.get(url).context["answers"][0]["evidence"]["by"] == "encoder"


def test_annotators_get_403_on_pages_that_show_gold(training_gold, project, client_factory):
    annotator, word = client_factory(Role.ANNOTATOR), project.words.get()
    for name, *url_arguments in (("disambiguate",), ("doubts",), ("discover", word.pk)):
        assert (
            annotator.get(
                reverse(f"disambig:{name}", args=[project.pk, *url_arguments])
            ).status_code
            == 403
        )


def test_only_a_superuser_can_add_an_encoder(project, owner_client, owner):
    url = reverse("disambig:encoders", args=[project.pk])
    assert "operator" in owner_client.get(url).text
    assert (owner_client.post(url).status_code, Job.objects.count()) == (403, 0)
    owner.is_superuser = True
    owner.save()
    owner_client.post(url)
    assert Job.objects.get().title == "Add google-bert/bert-base-chinese"


def test_accepted_clusters_create_senses_labels_and_suggestions(project, importer, owner_client):
    importer("instances", make_instance_rows(PHONE_SENTENCES + PLAY_SENTENCES))
    word = project.words.get()
    url = reverse("disambig:discover", args=[project.pk, word.pk])
    owner_client.post(url, {"cluster": "", "count": 3})
    run_queued_tasks()
    clusters = summarise_clusters(owner_client.member, word)
    names = {
        c.number: "通话" if "电话" in c.typical_instances[0].instance.sentence.text else "运动"
        for c in clusters
    }
    assert "操场" in next(c for c in clusters if names[c.number] == "运动").collocates
    assert "Name at least one" in owner_client.post(url, {"accept": ""}).text
    selected_ids = [
        typical.instance.pk for cluster in clusters for typical in cluster.typical_instances[:2]
    ]
    owner_client.post(
        url, {f"name-{n}": v for n, v in names.items()} | {"accept": "", "line": selected_ids}
    )
    run_queued_tasks()
    assert sorted(word.senses.values_list("gloss", flat=True)) == ["运动", "通话"]
    assert sorted(Label.objects.values_list("instance", flat=True)) == sorted(selected_ids)
    suggested = [
        (s.sense.gloss, "电话" in s.instance.sentence.text) for s in Suggestion.objects.all()
    ]
    assert (len(suggested), set(suggested)) == (
        24 - len(selected_ids),
        {("通话", True), ("运动", False)},
    )


def test_mislabelled_instance_and_outlier_are_detected(
    training_gold, project, importer, owner_client
):
    mislabelled_text = "经理在办公室[打]电话给客户。"
    importer(
        "instances",
        make_instance_rows([mislabelled_text], "play")
        + make_instance_rows(["外面[打]雷了！", "爸爸去操场[打]篮球比赛！"]),
    )
    importer(
        "instances", make_instance_rows(["秘书在办公室[打]电话给客户。"], "play", split="test")
    )
    url = reverse("disambig:doubts", args=[project.pk])
    owner_client.post(url, {"check": ""})
    run_queued_tasks()
    [(label_issue, [gold])] = owner_client.get(url).context["rows"]
    assert label_issue.instance.sentence.text.startswith("经理")
    assert (gold.source_id, label_issue.sense.source_id) == ("play", "phone")
    [(outlier, _)] = owner_client.get(url, {"kind": "misfit"}).context["rows"]
    assert outlier.instance.sentence.text == "外面打雷了！"
    owner_client.post(url, {"line": [label_issue.instance_id, "x"]})
    assert project.instances.exclude(review_reason="").get() == label_issue.instance
