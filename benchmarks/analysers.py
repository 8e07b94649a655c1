"""Time a change of analyser, and a word's parsed sketch in a large corpus.

    python benchmarks/analysers.py DATA_DIRECTORY [--pipeline NAME_OR_DIRECTORY] [--parts PART...]

change  `set_analyser`, as a whole command, on recombined news as background text.
sketch  The sketch request of the curation page at 10 M tokens, through Django's test client. The
        first word's first request also opens the corpus and loads spaCy and the pipeline. "Again"
        is the median of three more requests.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

from collocation_pages import time_request
from in_process import configure_django
from installation import BenchmarkInstallation, create_temporary_installation
from news_text import write_recombined_text

PARTS = ("change", "sketch")
WORDS = ("打", "把握", "发展")
LARGE_TOKEN_COUNT, SMALL_TOKEN_COUNT = 10_000_000, 180_000


def import_text(installation: BenchmarkInstallation, name: str, kind: str, text: str) -> None:
    path = Path(installation.environment["SENSELOOM_HOME"], f"{kind}.txt")
    path.write_text(text, "utf-8")
    installation.run_command("import_data", name, path, f"--as={kind}")


def import_news(
    installation: BenchmarkInstallation, name: str, data_directory: Path, token_count: int
) -> None:
    path = Path(installation.environment["SENSELOOM_HOME"], "news.jsonl")
    write_recombined_text(data_directory, path, token_count)
    installation.run_command("import_data", name, path, "--as=background", "--lang=zh")


def measure_change(installation: BenchmarkInstallation, title: str, *arguments: str) -> str:
    status, seconds = installation.run_command("set_analyser", *arguments)
    return f"| {title} | {status['tokens']:,} | {status['parsed_tokens']:,} | {seconds:.1f} |"


def measure_sketches(project_name: str) -> Iterator[str]:
    from django.contrib.auth.models import User
    from django.test import Client

    from annotation.models import Member, Project
    from annotation.services.corpus.loading import load_corpus
    from annotation.stats.word_parses import complete_word_parses, get_word_parses

    project, user = Project.objects.get(name=project_name), User.objects.create_user("curator")
    project.members.create(user=user, name=user.username, role=Member.Role.CURATOR)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    yield "\n| Word | Sentences | Parsed at first | Sketch, ms: first / again |\n|---|--:|--:|--:|"
    words = [project.words.get(lemma=lemma) for lemma in WORDS]
    for word in words:
        timing = time_request(client, word, "candidates", {"kind": "sketch"})[1]
        parses = get_word_parses(load_corpus(project), word.to_text_model())
        yield f"| {word.lemma} | {parses.sentence_count:,} | {parses.parsed_count:,} | {timing} |"
    start_time = time.perf_counter()
    parses = complete_word_parses(load_corpus(project), words[0].to_text_model())
    title = f"{words[0].lemma}, after {time.perf_counter() - start_time:.0f} s more of parsing"
    timing = time_request(client, words[0], "candidates", {"kind": "sketch"})[1]
    yield f"| {title} | {parses.sentence_count:,} | {parses.parsed_count:,} | {timing} |"


def measure_parts(data_directory: Path, pipeline: str, parts: list[str]) -> Iterator[str]:
    spacy_arguments = "spacy", f"--pipeline={pipeline}"
    yield "| Change to | Tokens | Stored parsed | Seconds |\n|---|--:|--:|--:|"
    with create_temporary_installation() as installation:
        import_news(installation, "large", data_directory, LARGE_TOKEN_COUNT)
        if "change" in parts:
            import_news(installation, "small", data_directory, SMALL_TOKEN_COUNT)
            yield measure_change(installation, "spaCy", "small", *spacy_arguments)
            yield measure_change(installation, "jieba", "small", "jieba")
            import_text(installation, "large", "wordlist", "云计算 1000 n\n今天天气 0\n")
            yield measure_change(installation, "rjieba with a word list", "large", "rjieba")
        if "sketch" in parts:
            yield measure_change(installation, "spaCy", "large", *spacy_arguments)
            rows = "".join(f"{word},{sense}\n" for word in WORDS for sense in "ab")
            import_text(installation, "large", "inventory", f"lemma,sense\n{rows}")
            configure_django(installation)
            yield from measure_sketches("large")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, metavar="DATA_DIRECTORY")
    parser.add_argument("--pipeline", default="zh_core_web_sm", metavar="NAME_OR_DIRECTORY")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    for line in measure_parts(options.data, options.pipeline, options.parts):
        print(line, flush=True)


if __name__ == "__main__":
    main()
