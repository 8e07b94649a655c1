"""Build a small project with one object of each kind, and a marker in all user input."""

from dataclasses import asdict
from uuid import uuid4

from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Member
from annotation.services.accounts.api_tokens import create_token
from annotation.services.collocations.judgements import CurationSession
from annotation.services.dictionary.editing import compute_entry_version
from annotation.services.dictionary.history import add_comment as add_entry_comment
from annotation.services.importing.uploads import StagedUpload
from annotation.services.instances.spans import add_instance
from annotation.services.inventory import editing, history
from annotation.services.labels import adjudication
from annotation.services.labels.submission import add_comment, save_label
from annotation.services.projects import members
from annotation.services.projects.creation import create_project
from annotation.stats.entries import Collocation
from annotation.text.dictionary import Example, Translation
from disambig.evaluation.splits import Protocol
from disambig.methods import method_named
from disambig.services.inference.text_input import submit_paste
from disambig.services.inference.uploads import start_tagging_job
from disambig.services.runs.answer_files import start_scoring_job
from disambig.services.runs.execution import run_with_baselines
from disambig.services.runs.studies import StudyRequest, run_study
from disambig.services.suggestions.sense_induction import cluster_word_instances
from tests.support.assistance import PHONE_SENTENCES, PLAY_SENTENCES, run_queued_tasks
from tests.support.dictionary import edit_entry
from tests.support.files import FileImporter, make_instance_row, write_file


def build_sample_project(owner, directory, marker, prose=""):
    """Create a project for `owner`, and return the ids of its objects by placeholder name.

    `marker` is embedded in every user-supplied text. `prose` is appended to it wherever spaces and
    slashes are valid.
    """
    project = create_project(f"news{marker}", "zh", owner)
    member, text = project.members.get(), marker + prose
    _import_sample_data(FileImporter(project.name, directory), marker, text)
    word = project.words.get(lemma="打")
    call, play = word.senses.all()
    instance = word.instances.get(source_id=f"test-0{marker}")
    save_label(member, uuid4(), instance.pk, [play.pk], "single")
    add_comment(member, uuid4(), instance.pk, text)
    adjudicated, *_ = word.instances.filter(split="train", gold__isnull=False).order_by("pk")
    adjudication.adjudicate_instance(member, adjudicated.pk, [call.pk])
    adjudication.request_review(member, instance.pk, text)
    editing.set_guidelines(member, word, text)
    curation = CurationSession(member, word.pk)
    curation.update_entry_details(uuid4(), Collocation("电话", "right"), note=text)
    curation.refresh_suggestions()
    cluster_word_instances(word, 2)
    submit_paste(project, owner, f"他打了人{text}", "svm")
    create_token(owner, marker)
    colleague = type(owner).objects.create_user(f"colleague{marker}")
    article = project.documents.get(kind="article")
    return {
        "project": project.pk,
        "word": word.pk,
        "marked_word": project.words.get(lemma=f"花{marker}").pk,
        "sense": call.pk,
        "other_sense": play.pk,
        "instance": instance.pk,
        "decided": adjudicated.pk,
        "document": instance.sentence.document_id,
        "sentence": instance.sentence_id,
        "article": article.pk,
        "change": history.get_undoable_event(word).pk,
        "import": project.imports.latest("pk").pk,
        "member": members.accept_invitation(
            members.create_invitation(project, Member.Role.VIEWER), colleague
        ).pk,
        "invitation": members.create_invitation(project, Member.Role.VIEWER).pk,
        "token": owner.api_tokens.get().pk,
        **_create_runs(project, owner, marker),
        **_create_jobs(project, owner, directory, marker, text),
        "added_instance": add_instance(member, article.sentences.first(), 3, 4, "打").pk,
        **_create_entry(member, word, text),
    }


def _create_entry(member, word, text):
    def fill_texts(entry):
        translations = [Translation("en", text)]
        entry.reading, entry.pos_label, entry.variants = text, text, [text]
        entry.senses[0].labels, entry.senses[0].translations = [text], translations
        entry.senses[0].examples = [Example(f"例{text}", [(0, 3)], text, translations)]

    entry = edit_entry(member, word, fill_texts)
    add_entry_comment(member, word, text)
    return {"entry": asdict(entry), "entry_version": compute_entry_version(entry)}


def _import_sample_data(importer, marker, text):
    sense_fields = {"gloss": text, "synonyms": marker, "examples": text}
    senses = [("打", f"call{marker}"), ("打", "play"), (f"花{marker}", "a"), (f"花{marker}", "b")]
    importer(
        "inventory",
        [{"lemma": w, "sense": s, **sense_fields} for w, s in senses],
        f"a{marker}.jsonl",
    )
    importer(
        "background",
        f"他/r 打/v 电话/n {marker}/n\n{marker}/n 打/v 篮球/n\n" * 3 + "人/n 买/v 书/n\n",
    )
    importer("background", [{"text": "今天下雨。"}])
    importer("articles", [{"id": marker, "title": text, "text": f"他打了人。{text}"}])
    labelled_texts = [
        *((instance_text, f"call{marker}") for instance_text in PHONE_SENTENCES[:3]),
        *((instance_text, "play") for instance_text in PLAY_SENTENCES[:3]),
    ]
    rows = [
        make_instance_row(
            f"{text}{split}{instance_text}{text}", sense, id=f"{split}-{n}{marker}", split=split
        )
        for split in ("train", "test")
        for n, (instance_text, sense) in enumerate(labelled_texts)
    ]
    rows += [make_instance_row(f"{text}[打]{n}") for n in range(3)]
    rows += [
        make_instance_row(f"{split}他[花]钱", "a", lemma=f"花{marker}", split=split)
        for split in ("train", "test", marker)
    ]
    importer("instances", rows)
    importer("instances", [rows[6] | {"sense": "play", "annotator": text}])
    entries = [("电话", "right", f"call{marker}"), (marker, "left", "play")]
    importer(
        "collocations",
        [{"lemma": "打", "collocate": c, "side": side, "sense": s} for c, side, s in entries],
    )


def _create_runs(project, owner, marker):
    methods = [method_named(name)() for name in ("colla-disam", "dictionary-svm")]
    run_with_baselines(project, methods, Protocol())
    study = run_study(project, StudyRequest("sweep", ["lesk"]), owner)
    start_scoring_job(
        project, owner, marker, f"{marker}.txt", [f"打 test-0{marker} play\n".encode()], {}
    )
    run_queued_tasks()
    return {
        "run": project.runs.get(method="colla-disam").pk,
        "other_run": project.runs.get(method="dictionary-svm").pk,
        "uploaded_run": project.runs.get(uploaded=True).pk,
        "study": study.pk,
    }


def _create_jobs(project, owner, directory, marker, text):
    def make_uploaded_files(name, rows):
        return [SimpleUploadedFile(name, write_file(directory / "upload", rows).read_bytes())]

    upload = StagedUpload.save_files(
        project, make_uploaded_files(f"{marker}.jsonl", [{"text": text, marker: text}])
    )
    upload.start_preview(owner, {"kind": "articles", "format": "", "encoding": ""})
    invalid_upload = StagedUpload.save_files(
        project, make_uploaded_files(f"{marker}.jsonl", f"{{{text}")
    )
    failed_job = invalid_upload.start_import(owner, {"kind": "inventory"})
    text_file = make_uploaded_files("a.txt", f"他打了人{text}")
    tagging_job = start_tagging_job(project, owner, text_file, method_named("mfs")(), "jsonl", "")
    run_queued_tasks()
    waiting_job = upload.start_preview(owner, {"kind": "articles"})
    return {
        "upload": upload.id,
        "failed": failed_job.pk,
        "tagged": tagging_job.pk,
        "job": waiting_job.pk,
    }
