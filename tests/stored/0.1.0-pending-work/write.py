"""Write this directory's files with release 0.1.0, whose internal names this script uses.

The data has what `../0.1.0` lacks: queued tasks and jobs of every type, staged uploads, undo
journals and adjudications. The text is model-written and the labels are model-labelled. To run it,
use an empty `SENSELOOM_HOME` and this directory as the working directory:

    senseloom shell -c "exec(open('write.py').read(), {})"
"""

import json
import zipfile
from dataclasses import asdict
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from annotation.models import Instance, Sense
from annotation.services import adjudication, deleting, instances, projects
from annotation.services.importing import undo, uploads
from annotation.services.inventory import editing, restructuring
from annotation.services.jobs import start_job
from disambig.evaluation.splits import Protocol
from disambig.methods import METHODS
from disambig.models import Doubt
from disambig.services import (
    answer_files,
    discovery,
    doubts,
    installing,
    pasting,
    refreshing,
    reruns,
    runs,
    studies,
    upload_tagging,
)

data_directory = Path(settings.SENSELOOM_HOME)
user = User.objects.create_superuser("owner")
project = projects.create_project("stored", "zh", user)
member = project.members.get()


def import_rows(kind, rows, *options):
    path = data_directory / f"{kind}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    call_command("import_data", "stored", path, "--as", kind, *options)
    return project.imports.latest("pk")


def make_files(text):
    return [SimpleUploadedFile("upload.txt", text.encode())]


import_rows(
    "inventory", [{"lemma": "材料", "sense": name} for name in ("stuff", "papers", "talent")]
)
CONTEXTS = {"stuff": "工地运来建筑", "papers": "学生提交申请"}
rows = [
    {"lemma": "材料", "left": left, "target": "材料", "right": f"{index}份。", "sense": sense}
    | {"id": f"{sense}{index}", "split": "test" if index < 2 else "train"}
    for sense, left in CONTEXTS.items()
    for index in range(10)
]
import_rows("instances", [*rows, rows[-1] | {"id": "talent", "right": "。", "sense": "talent"}])
import_rows("articles", [{"id": "a1", "text": "工地缺少建筑材料。"}])
stuff, papers, talent = Sense.objects.order_by("pk")

# Journals: a merge, an edit, and imports that overwrite a value and add user dictionary words.
restructuring.merge_sense(member, talent, papers)
editing.edit_sense(member, stuff, "matter", gloss="物质")
import_rows("inventory", [{"lemma": "打", "sense": "hit", "gloss": "old"}])
import_rows("inventory", [{"lemma": "打", "sense": "hit", "gloss": "new"}])
import_rows("inventory", [{"lemma": "建材厂", "sense": "factory"}], "--guide")
queued_for_undo = import_rows("background", [{"text": "建筑材料涨价了。"}])

disputed = Instance.objects.get(source_id="stuff5").pk
adjudication.send_back(member, disputed, "")
adjudication.adjudicate(member, disputed, [papers.pk])
Doubt.objects.create(
    instance_id=disputed, kind="misfit", sense=stuff, strength=0.5, found_at=timezone.now()
)

protocol, study = asdict(Protocol()), studies.StudyRequest("sweep", ["mfs"])
call_command("evaluate", "stored", "--method", "mfs")
studies.run_study(project, study, user)
pasting.submit_paste(project, user, "请准备申请材料。", "mfs")
previewed = uploads.Upload.keep(project, make_files("新型材料更轻。"))
options = {"kind": "background"}
uploads.preview_job(
    previewed.start_preview(user, options), lambda *_: None, previewed.id.hex, options
)

uploads.Upload.keep(project, make_files("会议材料已经发了。")).start_import(user, options)
undo.start_undo(queued_for_undo, user)
upload_tagging.start_tagging(project, user, make_files("申请材料。"), METHODS["mfs"](), "csv", "")
answers = [b"\xe6\x9d\x90\xe6\x96\x99 stuff0 matter\n"]
answer_files.start_scoring(project, user, "rival", "answers.txt", answers, protocol)
for function, arguments in {
    instances.find_job: {"lemmas": [], "sample": None},
    runs.run_job: {"methods": [["mfs", {}]], "protocol": protocol},
    reruns.rerun_job: {"run_ids": [project.runs.earliest("pk").pk], "protocol": protocol},
    studies.study_job: {"request": asdict(study)},
    discovery.discover_job: {"word_id": stuff.word_id, "count": 2},
    doubts.doubts_job: {},
    pasting.paste_job: {},
    installing.install_job: {"name": "./no-such-encoder"},
}.items():
    start_job(project, user, function.__name__, function, **arguments)
refreshing.refresh_due.enqueue()
refreshing.prepare_figures.enqueue(project.pk)
deleting.delete_project(projects.create_project("deleted", "zh", user), user)

(data_directory / "secret_key").unlink(missing_ok=True)
call_command("export_data", "stored", "--what", "project", "--out", "project.zip")
call_command("backup", "data-directory.zip")
with zipfile.ZipFile("data-directory.zip", "a", zipfile.ZIP_DEFLATED) as backup:
    for path in Path(settings.UPLOAD_ROOT).rglob("*.*"):
        backup.write(path, path.relative_to(data_directory))
