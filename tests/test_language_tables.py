"""Every per-language lookup table covers all corpus languages."""

from typing import get_args

from annotation.api.projects import ProjectIn
from annotation.formats import lmf, table_terms
from annotation.stats.relations import RELATIONS
from annotation.text.languages import LANGUAGES
from annotation.views import concordance, tagging
from disambig.encoders import registry
from disambig.learning import glosses


def test_every_table_has_every_language():
    tables = {
        "annotation/api/projects.py": get_args(ProjectIn.model_fields["language"].annotation),
        "annotation/formats/lmf.py": lmf.LANGUAGE_CODES,
        "annotation/formats/table_terms.py": table_terms._FILE_TAGS.keys()
        & table_terms._FILE_TAG_PATTERNS.keys(),
        "annotation/stats/relations.py": RELATIONS,
        "annotation/views/concordance.py": concordance._CONTEXT_LENGTHS,
        "annotation/views/tagging.py": tagging._EXAMPLE_CONTEXT_LENGTHS,
        "disambig/encoders/registry.py": registry.DEFAULT_ENCODERS,
        "disambig/learning/glosses.py": [
            code
            for code, analyser in LANGUAGES.items()
            if analyser.title in glosses._DEFINITION_TEMPLATES
        ],
    }
    assert [file for file, table in tables.items() if set(table) != set(LANGUAGES)] == []
