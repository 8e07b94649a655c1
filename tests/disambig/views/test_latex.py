"""Downloaded LaTeX tables compile with XeTeX, without any package."""

import os
import re
import shutil
import subprocess

import pytest

from disambig.services.runs.studies import StudyRequest, iter_study_files, run_study
from tests.support.files import make_instance_row
from tests.support.scores import create_run, reverse_project_url

FONT = "Noto Serif CJK SC"
# A character that the font lacks is an error with \tracinglostchars=3.
PREAMBLE = rf"""\documentclass{{article}}
\tracinglostchars=3 \tracingoutput=1 \showboxbreadth=10000 \showboxdepth=100
\DeclareFontFamily{{TU}}{{cjk}}{{}}
\newcommand{{\cjkfont}}{{"{FONT}"}}
\DeclareFontShape{{TU}}{{cjk}}{{m}}{{n}}{{<->\cjkfont}}{{}}
\renewcommand{{\rmdefault}}{{cjk}}
"""
SPECIAL_TEXT = r"[*]\undefined{%&$#_~^<|>"

pytestmark = pytest.mark.one_database


def run_xetex(directory, *arguments):
    result = subprocess.run(
        ["xetex", "-interaction=nonstopmode", "-halt-on-error", *arguments],
        cwd=directory,
        env=os.environ | {"max_print_line": "10000"},
        capture_output=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout.decode(errors="replace")[-2000:]


@pytest.fixture
def tex_directory(tmp_path):
    """A directory with the XeLaTeX format, which Debian's texlive-latex-base does not build."""
    if not shutil.which("xetex") or not subprocess.getoutput(f"fc-list '{FONT}' 2>/dev/null"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"XeTeX or {FONT} is not installed")
    run_xetex(tmp_path, "-ini", "-etex", "xelatex.ini")
    return tmp_path


def test_tables_with_cjk_and_special_characters_compile(
    gold_project, importer, owner_client, tex_directory
):
    row = make_instance_row("[材料]を申請する", "papers", split="test", left=SPECIAL_TEXT)
    importer("instances", [row])
    first, second = create_run(gold_project, "mfs"), create_run(gold_project, "auto")
    paths = [
        *(f"?download={name}.tex" for name in ("leaderboard", "breakdown", "words")),
        f"{second.pk}/?download=calibration.tex",
        f"{second.pk}/lines/?download=lines.tex",
        f"compare/?a={first.pk}&b={second.pk}&download=difference.tex",
    ]
    dashboard_url = reverse_project_url("disambig:dashboard", gold_project)
    tables = [owner_client.get(dashboard_url + path).text for path in paths]
    study = run_study(gold_project, StudyRequest("collocations"))
    tables += [data.decode() for name, data in iter_study_files(study) if name.endswith(".tex")]
    body = "\\clearpage\n".join(tables)
    document = f"{PREAMBLE}\\begin{{document}}\n{body}\\end{{document}}\n"
    (tex_directory / "tables.tex").write_text(document, encoding="utf-8")

    run_xetex(tex_directory, "-fmt=xelatex", "tables.tex")

    assert (tex_directory / "tables.pdf").read_bytes().startswith(b"%PDF")
    log = (tex_directory / "tables.log").read_text(encoding="utf-8")
    assert f"({len(tables)} pages" in log
    typeset_text = "".join(re.findall(r"\\TU/cjk/m/n/\d+ (.+)", log))
    for expected_text in ("把握", "を申請する", SPECIAL_TEXT, "Ave.Prec."):
        assert expected_text in typeset_text
