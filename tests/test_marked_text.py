"""User-facing Python strings are marked for translation with `_` or `ngettext`."""

import ast
import io
import re
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po

from scripts.catalogues import CATALOGUES, get_plural_forms

ROOT = Path(__file__).parent.parent
# Commands, notebooks, the API and the content of exported files are not translated.
ENGLISH_ONLY_PATH_PATTERN = re.compile(r"/(management|migrations|api)/|notebook.py|formats/tei.py")
SOURCE_PATTERNS = (
    "annotation/**/*.py",
    "disambig/**/*.py",
    # The other modules of wsdsite address the operator.
    "wsdsite/forms.py",
    "wsdsite/services/**/*.py",
    "wsdsite/templatetags/**/*.py",
    "wsdsite/views/**/*.py",
)
SOURCE_PATHS = [
    path
    for pattern in SOURCE_PATTERNS
    for path in sorted(ROOT.glob(pattern))
    if not ENGLISH_ONLY_PATH_PATTERN.search(path.as_posix())
]

MARKER_FUNCTIONS = {"_": 1, "make_message": 1, "ngettext": 2}
"""Maps each marker function to the number of leading arguments that are message text."""
USER_FACING_CALL_PATTERN = re.compile(
    r"(^|\.)(Refusal|ValidationError|JobResult|make_file_error|make_error|progress|set_summary)$"
    r"|\.make_missing_column_error$|^messages\.|(notes|effects|findings)\.(append|insert)$"
    r"|^(prefix_message|join_sentences|start_job)$"
)
OPERATOR_FACING_CALL_PATTERN = re.compile(r"^(logger\.|logging\.|sys\.exit)|(?<!Validation)Error$")
USER_FACING_KEYWORDS = {"label", "help_text", "error_messages"}
SENTENCE_PATTERN = re.compile(r"[A-Za-z]{2,},? [a-z]{2,} .*\S[.?…]$")


def get_callee_name(node):
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def get_literal_text(node):
    """Return the constant text of a string or f-string `node`, or "" for any other node."""
    if isinstance(node, ast.JoinedStr):
        return "".join(get_literal_text(part) or "{}" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def iter_unmarked_strings(node, is_user_facing=False):
    """Yield the line and text of each unmarked sentence, or any words if `is_user_facing`."""
    name = get_callee_name(node)
    if text := get_literal_text(node):
        if SENTENCE_PATTERN.search(text) or (is_user_facing and re.search("[A-Za-z]{2}", text)):
            yield node.lineno, text
    elif name in MARKER_FUNCTIONS:
        yield from iter_invalid_markers(node, node.args[: MARKER_FUNCTIONS[name]])
        for keyword in node.keywords:
            yield from iter_unmarked_strings(keyword.value)
    elif name:
        if OPERATOR_FACING_CALL_PATTERN.search(name):
            return
        # The fourth argument of `start_job` is the registered name of the job type.
        for argument in node.args[:3] if name == "start_job" else node.args:
            yield from iter_unmarked_strings(argument, bool(USER_FACING_CALL_PATTERN.search(name)))
        for keyword in node.keywords:
            yield from iter_unmarked_strings(
                keyword.value, name.endswith("Field") and keyword.arg in USER_FACING_KEYWORDS
            )
    elif isinstance(node, ast.IfExp | ast.Dict):
        for value in node.values if isinstance(node, ast.Dict) else (node.body, node.orelse):
            yield from iter_unmarked_strings(value, is_user_facing)
    elif not (isinstance(node, ast.Expr) and get_literal_text(node.value)):
        is_child_user_facing = is_user_facing and isinstance(
            node, ast.BoolOp | ast.BinOp | ast.List
        )
        for child in ast.iter_child_nodes(node):
            yield from iter_unmarked_strings(child, is_child_user_facing)


def iter_invalid_markers(call, texts):
    """Yield each of `texts` that is not a plain string, or whose placeholders mismatch `call`."""
    supplied_fields = {keyword.arg for keyword in call.keywords} | (
        {"n"} if len(texts) == 2 else set()
    )
    for text in texts:
        if not isinstance(text, ast.Constant):
            yield call.lineno, ast.unparse(text)
        elif supplied_fields and None not in supplied_fields:
            expected_fields = {field for _, field, _, _ in Formatter().parse(text.value) if field}
            if expected_fields != supplied_fields:
                yield call.lineno, text.value


def parse_source(path):
    """Parse `path`, dropping the `help_text` of model fields, which is for developers."""
    tree = ast.parse(path.read_text("utf-8"))
    for node in ast.walk(tree) if path.parent.name == "models" else ():
        if get_callee_name(node):
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "help_text"]
    return tree


def test_all_user_facing_text_is_marked():
    assert len(SOURCE_PATHS) > 200
    assert all(any(ROOT.glob(pattern)) for pattern in SOURCE_PATTERNS)
    violations = [
        f"{path.relative_to(ROOT)}:{line}: {text}"
        for path in SOURCE_PATHS
        for line, text in iter_unmarked_strings(parse_source(path))
    ]
    assert not violations, "\n".join(violations)


def test_every_marked_text_is_extracted():
    """The extractor is token-based, and could miss a message nested in another."""
    catalogue = CATALOGUES["python"]
    po_text = catalogue.get_po_path("ja").read_text("utf-8")
    ids = {get_plural_forms(message.id)[0] for message in read_po(io.StringIO(po_text))}
    marked_texts = {
        get_literal_text(node.args[0])
        for path in catalogue.list_source_files()
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if get_callee_name(node) in MARKER_FUNCTIONS
    }
    assert marked_texts == ids - {""}


@pytest.mark.parametrize(
    "code",
    [
        'raise Refusal("Empty")',
        'source.make_error(3, f"bad {x}")',
        'progress(0, "Counting" if x else _("Saving"))',
        'messages.info(request, _("Saved") + " twice")',
        'forms.CharField(label="Name")',
        'start_job(project, user, "Import", "import")',
        'ADVICE = "Tag some more instances."',
        '_(f"No {word}")',
        '_("No {word}", lemma=word)',
    ],
)
def test_scanner_detects_unmarked_or_invalid_messages(code):
    assert len(list(iter_unmarked_strings(ast.parse(code)))) == 1
