"""Run signatures: one-line strings that identify every input of a score."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from annotation.core.hashing import compute_digest
from annotation.stats.entries import compute_dictionary_version
from annotation.text.model import Sense, Word
from annotation.version import VERSION
from disambig.evaluation.dataset import Dataset
from disambig.evaluation.splits import EvaluationPlan, Protocol
from disambig.methods.contract import Method

# What a method can read of a sense. Adding a name would make every stored run stale.
_HASHED_SENSE_FIELDS = ("id", "gloss", "synonyms", "examples", "related", "listed")


@lru_cache(maxsize=1)
def compute_data_hashes(dataset: Dataset) -> dict[str, str]:
    """Return short hashes of the gold, split, inventory, dictionary and counts of `dataset`."""
    content = {
        "gold": sorted((e.instance.key, sorted(e.senses)) for e in dataset.examples),
        "split": sorted(
            (example.instance.key, name)
            for name, examples in dataset.splits.items()
            for example in examples
        ),
    }
    return {name: compute_digest(value)[:8] for name, value in content.items()} | {
        "inventory": compute_inventory_hash(dataset.inventory),
        "dictionary": compute_dictionary_version(dataset.dictionary),
        "counts": compute_counts_hash(dataset.counts_key),
    }


def compute_counts_hash(counts_key: str) -> str:
    return compute_digest(counts_key)[:8]


def compute_inventory_hash(inventory: Mapping[Word, Sequence[Sense]]) -> str:
    """Return a short hash of `inventory` that ignores the order of unlisted senses."""
    content = [
        (
            word,
            [{name: getattr(s, name) for name in _HASHED_SENSE_FIELDS} for s in senses if s.listed],
            sorted(s.id for s in senses if not s.listed),
        )
        for word, senses in sorted(inventory.items())
    ]
    return compute_digest(content)[:8]


def get_signature_hash(signature: str, name: str) -> str:
    """Return the hash of the input `name` in `signature`, or "" if it has none."""
    return signature.partition(f"|{name}#")[2].partition("|")[0]


def compute_comparison_key(dataset: Dataset, plan: EvaluationPlan) -> str:
    """Return a hash that is equal for runs on the same instances and gold.

    Only runs with equal keys can be compared.
    """
    hashes = compute_data_hashes(dataset)
    scored = sorted(example.instance.key for round_ in plan.rounds for example in round_.scored)
    return compute_digest(hashes["gold"], hashes["split"], plan.held_out, scored)


def build_signature(
    method: Method, dataset: Dataset, protocol: Protocol, plan: EvaluationPlan
) -> str:
    """Return the signature of a run of `method`: its parameters, protocol, versions and data."""
    parts = {
        "method": method.name,
        **{name: "default" if value is None else value for name, value in method.settings.items()},
        **method.context.signature,
        **_describe_scope(protocol, plan),
        "seed": protocol.seed,
        "analyser": dataset.corpus.analyser.signature,
        "version": VERSION,
    }
    return _join_parts(parts, compute_data_hashes(dataset))


def build_answer_file_signature(
    file_hash: str, dataset: Dataset, protocol: Protocol, plan: EvaluationPlan
) -> str:
    """Return the signature of an uploaded answer file, without dictionary and counts hashes."""
    hashes = {name: compute_data_hashes(dataset)[name] for name in ("gold", "split", "inventory")}
    return _join_parts(
        _describe_scope(protocol, plan) | {"version": VERSION}, {"answers": file_hash} | hashes
    )


def _describe_scope(protocol: Protocol, plan: EvaluationPlan) -> dict[str, object]:
    return {
        "scored": "test" if plan.held_out else f"all/{len(plan.rounds)}",
        "monosemous": "in" if protocol.include_monosemous else "out",
    }


def _join_parts(parts: dict[str, object], hashes: dict[str, str]) -> str:
    formatted_parts = (f"{name}:{value}" for name, value in parts.items())
    return "|".join((*formatted_parts, *(f"{name}#{value}" for name, value in hashes.items())))
