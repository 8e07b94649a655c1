"""Changing a project's analyser: what changes, what survives, and resuming."""

import io
import json
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from annotation.errors import Refusal
from annotation.models import Entry, Gold, Instance, Label, Member, Project, Sentence
from annotation.services.accounts.api_tokens import create_token
from annotation.services.archive.reading import read_archive
from annotation.services.archive.writing import write_archive
from annotation.services.collocations.judgements import add_entry
from annotation.services.corpus.analysers import get_pipeline_registry
from annotation.services.corpus.loading import compute_corpus_key, load_corpus
from annotation.services.corpus.parsing import schedule_word_parsing
from annotation.services.importing import analyser_choice
from annotation.services.importing.analyser_choice import get_analyser_status, set_analyser
from annotation.services.importing.undo import undo_import
from annotation.services.instances.extraction import find_instances
from annotation.services.instances.spans import add_instance
from annotation.services.projects.creation import create_project
from annotation.stats import reanalysis, word_parses
from annotation.stats.shard import TextShard
from annotation.stats.shard_sentences import ShardReader
from annotation.text.model import Tokens, Word
from annotation.text.optional_columns import RELATION
from annotation.text.origin import Origin
from annotation.text.passage import Passage
from disambig.services.inference.tagger import disambiguate_passages
from disambig.services.runs.staleness import ChangeDetector
from tests.support.assistance import run_queued_tasks
from tests.support.files import FileImporter, make_instance_row
from tests.support.pipelines import require_pipeline_directory
from tests.support.scores import create_run
from tests.support.server import ROOT
from tests.support.tagging import create_instances, label_instance

ARTICLE = "工厂购买建筑材料。他们整理材料。"
BACKGROUND = "仓库堆满建筑材料。这项研究很重要。"
CONLLU = (
    "# text = 购买建筑材料\n"
    "1\t购买建\t购买建\tADV\t_\t_\t2\tadvmod\t_\tSpaceAfter=No\n"
    "2\t筑材料\t筑材料\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No\n\n"
)


@pytest.fixture(autouse=True)
def empty_pipeline_registry():
    yield
    Path(settings.SENSELOOM_HOME, "pipelines.json").unlink(missing_ok=True)


@pytest.fixture
def pipeline_name():
    return get_pipeline_registry().add_pipeline(str(require_pipeline_directory("zh"))).name


@pytest.fixture
def filled_project(project, importer):
    importer("inventory", [{"lemma": "材料", "sense": name} for name in ("stuff", "data")])
    importer("articles", [{"text": ARTICLE}])
    importer("background", [{"text": BACKGROUND}])
    importer("instances", [make_instance_row("这是建筑[材料]和建筑材料。", "stuff")])
    importer("articles", CONLLU, "treebank.conllu")
    return project


def join_tokens(text, tokens):
    return "/".join(text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True))


def read_row_tokens(project):
    rows = Sentence.objects.filter(document__project=project).values_list("text", "tokens")
    return {text.strip(): (text, Tokens.from_bytes(packed)) for text, packed in rows}


def read_shard_tokens(project):
    sentences = [
        ShardReader(shard).read_sentence(index)
        for shard in (TextShard(row.path) for row in project.shards.all())
        for index in range(len(shard.origins))
    ]
    return {sentence.text.strip(): (sentence.text, sentence.tokens) for sentence in sentences}


def read_segmentation(project):
    """Return the segmented sentences of the rows, and those of the shards."""
    return [
        {join_tokens(*item) for item in read_tokens(project).values()}
        for read_tokens in (read_row_tokens, read_shard_tokens)
    ]


def read_work():
    return [list(model.objects.order_by("pk").values()) for model in (Instance, Label, Gold, Entry)]


def test_jieba_replaces_raw_tokens_and_keeps_those_of_files(filled_project, importer):
    project = filled_project
    before = read_row_tokens(project), read_shard_tokens(project), compute_corpus_key(project)
    assert "仓库/堆满/建筑/材料/。" in read_segmentation(project)[1]
    assert set_analyser(project, "jieba").pending_imports == 0
    rows, shards = read_segmentation(project)
    assert rows == {
        "工厂/购买/建筑材料/。",
        "他们/整理/材料/。",
        "这/是/建筑/材料/和/建筑材料/。",
        "购买建/筑材料",
    }
    assert shards - rows == {"仓库/堆满/建筑材料/。", "这项/研究/很/重要/。"}
    assert rows < shards
    assert compute_corpus_key(project) != before[2]
    assert load_corpus(project).analyser.signature.startswith("jieba-")
    assert "already had" in importer("background", [{"text": BACKGROUND}]).notes[0]
    set_analyser(project, "rjieba")
    after = read_row_tokens(project), read_shard_tokens(project), compute_corpus_key(project)
    assert after == before


@pytest.mark.parametrize("name", ["jieba", "spacy"])
def test_instances_labels_entries_and_corrections_survive(filled_project, member, name, request):
    project = filled_project
    find_instances(project)
    label_instance(member, project.instances.filter(state="open").first().pk, "data")
    add_entry(member, project.words.get(), "建筑", "left", project.words.get().senses.first())
    add_instance(member, Sentence.objects.get(text="他们整理材料。"), 1, 3, "们整")
    work, file_tokens = read_work(), read_row_tokens(project)["购买建筑材料"]
    set_analyser(project, name, request.getfixturevalue("pipeline_name") if name == "spacy" else "")
    assert read_work() == work
    assert all(work)
    assert {"工厂/购买/建筑/材料/。", "他/们整/理/材料/。"} < read_segmentation(project)[0]
    assert read_row_tokens(project)["购买建筑材料"] == file_tokens
    assert read_shard_tokens(project)["购买建筑材料"] == file_tokens


class InterruptionError(Exception):
    pass


def test_every_interruption_leaves_a_whole_project_and_resumes(filled_project, monkeypatch):
    project = filled_project
    monkeypatch.setattr(reanalysis, "_MAX_BATCH_SIZE", 1)
    monkeypatch.setattr(reanalysis, "_MIN_PARALLEL_BATCHES", None)
    set_analyser(project, "jieba")
    expected, texts = read_segmentation(project), read_shard_tokens(project).keys()
    for report_count in count():
        set_analyser(project, "rjieba")
        reports = iter(range(report_count))

        def interrupt(fraction, step, reports=reports):
            if next(reports, None) is None:
                raise InterruptionError

        with suppress(InterruptionError):
            set_analyser(project, "jieba", progress=interrupt)
            break
        assert read_shard_tokens(project).keys() == texts
        assert get_analyser_status(project).pending_imports
        set_analyser(project, "jieba")
        assert read_segmentation(project) == expected
    assert report_count > 10


def test_word_list_applies_to_stored_text_on_request_and_to_one_project(filled_project, importer):
    project = filled_project
    assert "set_analyser" in importer("wordlist", "这项研究 n\n").notes[0]
    assert get_analyser_status(project).pending_imports == 4
    set_analyser(project, "rjieba")
    assert "这项研究/很/重要/。" in read_segmentation(project)[1]
    importer("wordlist", "这项研究 0\n", "deletions.txt")
    set_analyser(project, "rjieba")
    assert "这项/研究/很/重要/。" in read_segmentation(project)[1]
    for source_import in project.imports.order_by("-pk")[:2]:
        undo_import(source_import)
    assert not project.user_dictionary_words.exists()


def make_senseval_xml(contexts):
    instances = (
        f'<instance id="{index}"><context>{context}</context></instance>'
        for index, context in enumerate(contexts)
    )
    return f'<corpus><lexelt item="工厂">{"".join(instances)}</lexelt></corpus>'


def make_tokenised_context(tagged_text):
    head, *others = (
        '<wf pos="{1}">{0}</wf>'.format(*item.split("/")) for item in tagged_text.split()
    )
    return f"<head>{head}</head>{''.join(others)}"


def test_unmarked_tokens_are_replaced_only_if_no_file_supplied_them(project, importer):
    importer("articles", [{"text": ARTICLE}])
    importer("instances", make_senseval_xml(["<head>工厂</head>缺少建筑材料"]), "raw.xml")
    # The default analyser agrees with this file, and with the first context of the next.
    importer("articles", "工厂/n 购买/v 建筑/n 材料/n ！/w\n", "tagged.txt")
    contexts = ["工厂/n 生产/vn 建筑/n 材料/n", "工厂/n 购买建/d 筑材料/v"]
    importer("instances", make_senseval_xml(map(make_tokenised_context, contexts)), "tokens.xml")
    for sentence in Sentence.objects.all():
        Sentence.objects.filter(pk=sentence.pk).update(tokens=bytes(sentence.tokens)[4:])
    set_analyser(project, "jieba")
    assert read_segmentation(project)[0] == {
        "工厂/购买/建筑材料/。",
        "他们/整理/材料/。",
        "工厂/缺少/建筑材料",
        "工厂/购买/建筑/材料/！",
        "工厂/生产/建筑/材料",
        "工厂/购买建/筑材料",
    }


def test_archive_of_the_first_release_is_analysed_again(db):
    project = read_archive(ROOT / "tests/stored/0.1.0/project.zip")
    work, texts = read_work(), read_shard_tokens(project).keys()
    assert get_analyser_status(project).pending_imports == 3
    set_analyser(project, "rjieba")
    assert (read_work(), read_shard_tokens(project).keys()) == (work, texts)
    for read_tokens in (read_row_tokens, read_shard_tokens):
        assert {tokens.origin for _, tokens in read_tokens(project).values()} == {Origin.ANALYSER}


def test_small_project_is_parsed_at_once_and_the_rest_on_demand(
    project, importer, pipeline_name, monkeypatch
):
    monkeypatch.setattr(analyser_choice, "MAX_PARSED_TOKENS", 50)
    monkeypatch.setattr(word_parses, "FIRST_SAMPLE_SECONDS", 0)
    set_analyser(project, "spacy")
    importer("articles", [{"text": "园子里的花开了，这朵花很香。他花了很多钱。"}])
    importer("background", [{"text": f"他们购买了{number}本书。"} for number in range(120)])
    for read_tokens in (read_row_tokens, read_shard_tokens):
        _, tokens = read_tokens(project)["他花了很多钱。"]
        assert (tokens.origin, tokens.tags[1]) == (Origin.PIPELINE, "VERB")
        assert tokens.get_column(RELATION)[tokens.lemmas.index("钱")] == "dobj"
    project.refresh_from_db()
    status = get_analyser_status(project)
    assert 0 < status.parsed_tokens < 50 < status.tokens
    corpus, word = load_corpus(project), Word("购买")
    assert corpus.analyser.signature.startswith(f"spacy/{pipeline_name}-3.8.0#")
    assert word_parses.get_word_parses(corpus, word).parsed_count == 100
    schedule_word_parsing(project, word)
    run_queued_tasks()
    assert word_parses.get_word_parses(corpus, word).parsed_count == 120
    status = set_analyser(project, "spacy", parse_all=True)
    assert status.parsed_tokens == status.tokens
    assert get_analyser_status(project).pending_imports == 0


def test_archive_carries_the_setting_and_a_missing_pipeline_is_reported(
    filled_project, importer, pipeline_name, tmp_path
):
    set_analyser(filled_project, "spacy")
    with (tmp_path / "project.zip").open("wb") as file:
        write_archive(filled_project, file)
    copy = read_archive(tmp_path / "project.zip", "copy")
    assert get_analyser_status(copy) == get_analyser_status(filled_project)
    assert read_shard_tokens(copy) == read_shard_tokens(filled_project)
    get_pipeline_registry().remove_pipeline(pipeline_name)
    message = f"{pipeline_name} is not on this server"
    assert message in get_analyser_status(copy).summary
    assert message in importer("articles", [{"text": "下雨了。"}], "more.jsonl").notes[-1]
    with pytest.raises(Refusal, match=message):
        set_analyser(copy, "spacy")
    assert set_analyser(copy, "rjieba").pending_imports == 0


def test_runs_name_the_analyser_and_become_stale_when_it_changes(project, importer, pipeline_name):
    for split in ("train", "test"):
        create_instances(importer, 3, "hit", split=split)
    previous_run = None
    for name, prefix in (("rjieba", "rjieba-"), ("jieba", "jieba-"), ("spacy", "spacy/zh_core")):
        set_analyser(project, name)
        run = create_run(project)
        assert f"|analyser:{prefix}" in run.signature
        assert ChangeDetector(project).find_run_change(run) == ""
        assert (
            not previous_run or ChangeDetector(project).find_run_change(previous_run) == "analyser"
        )
        previous_run = run


def test_new_text_is_tagged_in_context_like_the_stored_text(project, importer, pipeline_name):
    importer("inventory", [{"lemma": "花", "pos": "v", "sense": name} for name in ("pay", "use")])
    set_analyser(project, "spacy")
    passages = [Passage("这朵花很香。他花了很多钱。")]
    [tagged] = disambiguate_passages(project, passages, "first-sense")
    assert tagged.offset + tagged.start == 7


def test_headwords_are_found_in_the_tokens_of_a_pipeline(owner, tmp_path):
    project = create_project("english", "en", owner)
    importer = FileImporter(project.name, tmp_path)
    words = {"well-known": "a", "e-mail": "n", "be": "v", "take_place": "v", "bank": "v"}
    importer(
        "inventory",
        [
            {"lemma": lemma, "pos": pos, "sense": f"{lemma}{number}"}
            for lemma, pos in words.items()
            for number in (1, 2)
        ],
    )
    text = "The vote took place at a well-known bank. We sent two e-mails. They were late."
    importer("articles", [{"text": text}])
    pipeline = get_pipeline_registry().add_pipeline(str(require_pipeline_directory("en")))
    set_analyser(project, "spacy", pipeline.name)
    find_instances(project, list(words))
    targets = {instance.line.target for instance in project.instances.all()}
    assert targets == {"took place", "well-known", "e-mails", "were"}


def run_command(*arguments):
    call_command(*map(str, arguments), "--json", stdout=(output := io.StringIO()))
    return json.loads(output.getvalue())


def test_commands_add_a_directory_and_refuse_what_is_not_a_pipeline(project, tmp_path):
    english, chinese = map(require_pipeline_directory, ("en", "zh"))
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/meta.json").write_text('{"lang": "zh", "name": "x", "version": "1"}')
    (tmp_path / "broken/config.cfg").write_text("[nlp")
    for arguments, message in (
        (["hanta"], "Choose from: rjieba, jieba, spacy"),
        (["jieba", "--pipeline", chinese], "Only the analyser spacy"),
        (["spacy"], "zh_core_web_sm is not on this server"),
        (["spacy", "--pipeline", "zh_absent"], "zh_absent is not on this server"),
        (["spacy", "--pipeline", tmp_path / "absent"], "There is no directory"),
        (["spacy", "--pipeline", tmp_path / "broken"], "cannot load"),
        (["spacy", "--pipeline", Path(__file__).parent], "not the directory of one"),
        (["spacy", "--pipeline", english], "is for the language en, not zh"),
    ):
        with pytest.raises(CommandError, match=message):
            run_command("set_analyser", project.name, *arguments)
    assert Project.objects.get().analyser == ""
    result = run_command("set_analyser", project.name, "spacy", "--pipeline", chinese)
    assert (result["analyser"], result["pipeline"]) == ("spacy", "zh_core_web_sm")
    assert run_command("pipelines", "remove", "en_core_web_sm")["added"] == ["zh_core_web_sm"]


def test_page_and_api_start_the_job_but_load_no_directory(
    filled_project, owner_client, client_factory
):
    project = filled_project
    url, api_url = f"/p/{project.pk}/analyser/", f"/api/v1/projects/{project.pk}/analyser"
    headers = {"Authorization": f"Bearer {create_token(owner_client.user, 'test')}"}
    assert "Only an owner" in client_factory(Member.Role.CURATOR).get(url).text
    choice = {"analyser": "spacy", "pipeline": str(require_pipeline_directory("zh"))}
    assert owner_client.post(url, choice).context["form"].errors
    assert owner_client.put(api_url, choice, "application/json", headers=headers).status_code == 400
    assert owner_client.post(url, {"analyser": "jieba"}).status_code == 302
    run_queued_tasks()
    assert owner_client.get(api_url, headers=headers).json()["analyser"] == "jieba"
    response = owner_client.put(
        api_url, {"analyser": "rjieba"}, "application/json", headers=headers
    )
    assert response.status_code == 202
    run_queued_tasks()
    assert "The analyser is rjieba." in owner_client.get(url).text
