"""Store a small data directory and project archive that every later version must open.

Run `pytest tests/stored/write.py` once for each release, and never modify the files of an earlier
release. The text is model-written and the labels are model-labelled.
"""

import gzip
import json
from pathlib import Path

from annotation.version import VERSION
from tests.support.databases import SQLiteDatabase
from tests.support.files import make_instance_row, write_file
from tests.support.server import PASSWORD, Installation
from tests.system.content import collect_results, dump_rows

_ROWS_BY_KIND = {
    "inventory": [
        {"lemma": "材料", "sense": "stuff", "gloss": "用来制造东西的物质", "synonyms": "原料|物资"},
        {"lemma": "材料", "sense": "papers", "gloss": "供参考的资料", "examples": "申请材料"},
    ],
    "articles": [{"id": "a1", "title": "工地", "text": "𠮷田运来建筑材料。他写好了申请材料。"}],
    "background": [{"text": "工地缺少建筑材料。建筑材料涨价了。学生提交申请材料。"}],
    "instances": [
        make_instance_row("这种[材料]很结实。", "stuff", id="g1"),
        make_instance_row("会议[材料]已经发了。", "papers", id="g2"),
        make_instance_row("建筑[材料]运到了。", "stuff", id="t1", split="test"),
        make_instance_row("请准备申请[材料]。", "papers", id="t2", split="test"),
        *(
            make_instance_row("新型[材料]更轻。", "stuff", id="l1", annotator=name)
            for name in ("ann", "bo")
        ),
        make_instance_row("[材料]还不够。", "stuff", id="l2", annotator="ann"),
        make_instance_row("[材料]还不够。", "papers", id="l2", annotator="bo"),
    ],
    "collocations": [{"lemma": "材料", "collocate": "建筑", "side": "left", "sense": "stuff"}],
}
_ANNOTATION_SCRIPT = f"""
from uuid import uuid4
from annotation.services.labels.adjudication import adjudicate_instance
from annotation.services.labels.submission import add_comment, save_label
from annotation.services.accounts.api_tokens import create_token

user = User.objects.create_superuser("owner", password="{PASSWORD}")
create_token(user, "a script")
member = Project.objects.get().members.create(user=user, name="owner", role=Member.Role.OWNER)
papers = Sense.objects.get(source_id="papers").pk
disputed = Instance.objects.get(source_id="l2").pk
add_comment(member, uuid4(), disputed, "前文说的是论文。")
adjudicate_instance(member, disputed, [papers])
extracted = Instance.objects.get(sentence__text="他写好了申请材料。").pk
save_label(member, uuid4(), extracted, [papers], "single", unsure=True, seconds=2.5)
"""


def test_store_this_version(tmp_path):
    output_directory = Path(__file__).resolve().parent / VERSION
    installation = Installation(tmp_path, database=SQLiteDatabase(tmp_path))
    for kind, rows in _ROWS_BY_KIND.items():
        file = write_file(tmp_path / f"{kind}.jsonl", rows)
        installation.run_json_command(
            "import_data", "stored", file.name, "--as", kind, "--lang", "zh"
        )
    installation.run_json_command("find_instances", "stored")
    result = installation.run_command("shell", "-c", _ANNOTATION_SCRIPT)
    assert result.returncode == 0, result.stderr
    installation.run_json_command("evaluate", "stored", "--method", "mfs")
    content = {"results": collect_results(installation, "stored"), "rows": dump_rows(installation)}

    output_directory.mkdir(exist_ok=True)
    (tmp_path / "secret_key").unlink(missing_ok=True)
    installation.run_json_command("backup", output_directory / "data-folder.zip")
    installation.run_json_command(
        "export_data", "stored", "--what", "project", "--out", output_directory / "project.zip"
    )
    (output_directory / "content.json.gz").write_bytes(
        gzip.compress(json.dumps(content).encode(), mtime=0)
    )
