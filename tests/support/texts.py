"""Build analysed text for tests of the pure packages from "word/TAG [target/TAG]" strings."""

import random
from itertools import islice
from uuid import uuid4

from annotation.stats.corpus import Corpus
from annotation.stats.shard import write_text_shard
from annotation.text.languages import get_analyser
from annotation.text.model import Document, Instance, Sentence, Tokens, Word
from annotation.text.origin import Origin


def make_sentence(text):
    """Parse `text` into a `Sentence`. The default tag is NOUN."""
    tokens, words, end = Tokens(origin=Origin.FILE), [], -1
    for item in text.split():
        word, _, tag = item.strip("[]").partition("/")
        tokens.add_token(end + 1, end := end + 1 + len(word), word, tag or "NOUN")
        words.append(word)
    return Sentence(" ".join(words), tokens)


def make_parsed_sentence(text):
    """Parse "lemma/TAG/head/label" items, with heads numbered as in CoNLL-U, into a `Sentence`."""
    rows = [item.split("/") for item in text.split()]
    sentence = make_sentence(" ".join(f"{lemma}/{tag}" for lemma, tag, _, _ in rows))
    sentence.tokens.optional_columns = {
        "head": [int(row[2]) and int(row[2]) - number for number, row in enumerate(rows, 1)],
        "relation": [row[3] for row in rows],
    }
    return sentence


def make_instance(*sentences, key=None):
    """Return the bracketed instance in a document that consists of `sentences`."""
    key = key or " | ".join(sentences)
    document = Document(key, [make_sentence(text) for text in sentences])
    position = next(index for index, text in enumerate(sentences) if "[" in text)
    index = next(index for index, item in enumerate(sentences[position].split()) if "[" in item)
    tokens = document.sentences[position].tokens
    span = tokens.starts[index], tokens.ends[index]
    return Instance(key, Word(tokens.lemmas[index]), document, position, *span)


def build_corpus(directory, *shards, language="en"):
    """Write each list of sentences in `shards` under `directory`, and return the corpus."""
    shard_directories = [directory / uuid4().hex for _ in shards]
    for shard_directory, sentences in zip(shard_directories, shards, strict=True):
        write_text_shard(shard_directory, [make_sentence(text) for text in sentences])
    return Corpus(language, shard_directories)


def build_analysed_corpus(directory, language, *texts):
    """Return a corpus of the sentences `texts`, analysed by the default analyser."""
    tokenise = get_analyser(language).tokenise_sentence
    write_text_shard(directory / "text", [Sentence(text, tokenise(text)) for text in texts])
    return Corpus(language, [directory / "text"])


def generate_chinese_documents(count):
    """Return `count` deterministic rows of raw Chinese text."""
    rng = random.Random(0)
    words = ["材料", "建筑材料", "整理", "购买", "他们", "的", "新", "報告", "，", " ", "3.5%"]
    sentences = ("".join(rng.choices(words, k=8)) + "。" for _ in range(3 * count))
    return [{"text": "\n".join(islice(sentences, 3))} for _ in range(count)]
