"""The permission matrix. Each rule is a request that succeeds only for its `allowed` users.

Placeholders such as {word} are ids from sample_project.py. The tests fail if a page or an API
operation has no rule.
"""

from typing import NamedTuple

from tests.support.server import PASSWORD

# "outsider" owns another project. "admin" is a superuser who is not a member of this project.
OWNERS = {"owner"}
CURATORS = OWNERS | {"curator"}
TAGGERS = CURATORS | {"annotator"}
NON_BLIND_MEMBERS = CURATORS | {"viewer"}
MEMBERS = TAGGERS | {"viewer"}
ADMIN = {"admin"}
USERS = MEMBERS | ADMIN | {"outsider"}
ANYONE = USERS | {"stranger"}
NOBODY = set()

TEXT_FILE = object()
"""Sentinel for a small uploaded text file."""
ARCHIVE_FILE = object()
OPERATION_ID = "0" * 31 + "1"


class AccessRule(NamedTuple):
    """A request, and the usernames for which it must succeed."""

    method: str
    url: str
    allowed: set
    form: dict | None = None
    json: dict | None = None
    writes: bool = False
    """Whether success is determined by a database change instead of the status code."""


def make_get_rule(url, allowed):
    return AccessRule("GET", url, allowed)


def make_post_rule(url, allowed, writes=True, **form):
    return AccessRule("POST", url, allowed, form, writes=writes)


def make_json_rule(method, url, allowed, /, writes=True, **json):
    return AccessRule(method, url, allowed, json=json, writes=writes)


def make_outbox_rule(url, allowed, **operation):
    return make_json_rule(
        "POST", url, allowed, user="{user}", operations=[{"id": OPERATION_ID, **operation}]
    )


def add_url_prefix(prefix, *rules):
    return [rule._replace(url=prefix + rule.url) for rule in rules]


_NEW_ACCOUNT_PASSWORDS = {"password1": PASSWORD, "password2": PASSWORD}
_RESET_PASSWORDS = {"new_password1": "warp-and-weft", "new_password2": "warp-and-weft"}
_PHONE = {"collocate": "电话", "side": "right", "pattern": "adjacent"}
_SPAN = {"sentence": "{sentence}", "start": 0, "end": 1, "lemma": "打"}

SITE_RULES = [
    make_get_rule("/", USERS),
    make_post_rule("/", USERS, name="new", language="zh"),
    make_get_rule("/login/", ANYONE),
    make_post_rule("/login/", ANYONE, username="nobody", password="wrong"),
    make_post_rule("/logout/", USERS),
    make_post_rule("/language/", ANYONE, writes=False, language="ja"),
    make_get_rule("/setup/{setup}/", NOBODY),
    make_post_rule("/setup/{setup}/", NOBODY, username="new", **_NEW_ACCOUNT_PASSWORDS),
    make_get_rule("/join/{link}/", ANYONE),
    make_post_rule("/join/{link}/", ANYONE - MEMBERS, username="new", **_NEW_ACCOUNT_PASSWORDS),
    make_get_rule("/join/{invitation}-guessed/", NOBODY),
    make_get_rule("/password/", USERS),
    make_post_rule("/password/", USERS, old_password=PASSWORD, **_RESET_PASSWORDS),
    make_get_rule("/reset/MQ/guessed/", NOBODY),
    make_post_rule("/reset/MQ/set-password/", NOBODY, **_RESET_PASSWORDS),
    make_get_rule("/accounts/", ADMIN),
    make_post_rule("/accounts/", ADMIN, writes=False, account="{account}", action="reset"),
    make_post_rule("/accounts/", ADMIN, account="{account}", action="close"),
    make_get_rule("/tokens/", USERS),
    make_post_rule("/tokens/", USERS, name="script"),
    make_post_rule("/tokens/", OWNERS, revoke="{token}"),
    make_get_rule("/import-project/", USERS),
    make_post_rule("/import-project/", USERS, archive=ARCHIVE_FILE, name="copy"),
    make_get_rule("/deleted/", USERS),
    make_post_rule("/deleted/{deleted}/restore/", OWNERS),
    make_get_rule("/health/", ANYONE),
]

PAGE_RULES = add_url_prefix(
    "/p/{project}/",
    make_get_rule("", MEMBERS),
    make_get_rule("analyser/", MEMBERS),
    make_post_rule("analyser/", OWNERS, analyser="rjieba"),
    make_get_rule("rename/", OWNERS),
    make_post_rule("rename/", OWNERS, name="renamed"),
    make_post_rule("delete/", OWNERS),
    # Search
    make_get_rule("frequencies/", MEMBERS),
    make_get_rule("words/{word}/distribution/", NON_BLIND_MEMBERS),
    make_get_rule("search/?q=打", MEMBERS),
    make_get_rule("search/lines.csv?q=打", MEMBERS),
    make_post_rule("search/act/?q=电话", CURATORS, action="instances", headword=":"),
    # Tagging
    make_get_rule("articles/", MEMBERS),
    make_get_rule("articles/{article}/", MEMBERS),
    make_get_rule("articles/{document}/", MEMBERS),
    make_post_rule("articles/{article}/find/", CURATORS),
    make_post_rule("articles/{document}/span/", TAGGERS, **_SPAN),
    make_post_rule("articles/{document}/span/", CURATORS, instance="{instance}", **_SPAN),
    make_post_rule("instances/{added_instance}/remove/", CURATORS),
    make_get_rule("tag/", TAGGERS),
    make_get_rule("tag/?word={word}", TAGGERS),
    make_post_rule("tag/queue/", TAGGERS, writes=False, instances="{instance}"),
    make_outbox_rule("labels/", TAGGERS, instance="{instance}", senses=["{sense}"], view="single"),
    make_outbox_rule("labels/", TAGGERS, instance="{instance}", comment="Why?", view="single"),
    make_get_rule("concordance/{word}/", MEMBERS),
    make_get_rule("concordance/{marked_word}/", MEMBERS),
    make_get_rule("concordance/{word}/lines/?ids={instance}", MEMBERS),
    make_get_rule("instances/{instance}/", MEMBERS),
    make_get_rule("instances/{instance}/context/", MEMBERS),
    make_post_rule("instances/{instance}/act/", TAGGERS, action="comment", text="Why?"),
    make_post_rule("instances/{decided}/act/", CURATORS, action="undo"),
    make_post_rule("instances/{decided}/act/", CURATORS, action="send back"),
    make_get_rule("review/?word={word}", TAGGERS),
    make_get_rule("review/items/?instance={instance}", CURATORS),
    make_outbox_rule("review/decisions/", CURATORS, instance="{instance}", senses=["{sense}"]),
    make_get_rule("agreement/", CURATORS),
    # The team
    make_get_rule("team/", MEMBERS),
    make_post_rule("team/plan/", OWNERS, annotators=2, confirmed=""),
    make_post_rule("team/settings/", OWNERS, check_every=5),
    make_post_rule("team/people/", OWNERS, action="invite", role=4),
    make_post_rule("team/people/", OWNERS, action="revoke", invitation="{invitation}"),
    make_post_rule("team/people/", OWNERS, action="role", member="{member}", role=4),
    make_post_rule("team/people/", OWNERS, action="remove", member="{member}"),
    # The inventory
    make_get_rule("words/", MEMBERS),
    make_get_rule("words/{word}/", MEMBERS),
    make_get_rule("words/{marked_word}/", MEMBERS),
    make_get_rule("words/compounds/?lemma=打", MEMBERS),
    make_post_rule("words/compounds/include/", CURATORS, writes=False, lemma="打"),
    make_get_rule("words/page/?lemma=电话", MEMBERS),
    make_get_rule("words/{word}/overview/", MEMBERS),
    make_get_rule("words/find/", CURATORS),
    make_post_rule("words/find/", CURATORS, lemmas="打"),
    make_get_rule("words/new/", CURATORS),
    make_post_rule("words/new/", CURATORS, lemma="开"),
    make_get_rule("words/{word}/edit/", CURATORS),
    make_post_rule("words/{word}/edit/", CURATORS, gloss="击"),
    make_post_rule("words/{word}/edit/", CURATORS, undo="{change}"),
    make_get_rule("senses/{sense}/", CURATORS),
    make_post_rule("senses/{sense}/", CURATORS, gloss="击"),
    make_post_rule(
        "senses/{sense}/change/", CURATORS, action="merge", into="{other_sense}", confirmed=1
    ),
    make_post_rule("senses/{sense}/change/", CURATORS, writes=False, action="retire"),
    # Collocations
    make_get_rule("collocations/", MEMBERS),
    make_get_rule("collocations/{word}/", MEMBERS),
    make_get_rule("collocations/{word}/candidates/", MEMBERS),
    make_get_rule("collocations/{word}/candidates/?kind=sketch&sense={sense}", MEMBERS),
    make_post_rule("collocations/{word}/senses/", CURATORS, gloss="to hit"),
    make_get_rule("collocations/{word}/standing/", MEMBERS),
    make_get_rule(
        "collocations/{word}/evidence/?collocate=电话&side=right&pattern=adjacent", MEMBERS
    ),
    make_get_rule("collocations/{word}/typed/?text=打电话", MEMBERS),
    make_outbox_rule(
        "collocations/decisions/",
        TAGGERS,
        **_PHONE | {"word": "{word}", "action": "judge", "status": "sense", "sense": "{sense}"},
    ),
    make_post_rule("collocations/test-split/", CURATORS, writes=False),
    make_get_rule("collocations/dictionary/", MEMBERS),
    make_get_rule("collocations/dictionary.tei", MEMBERS),
    make_get_rule("collocations/{word}/entry/", MEMBERS),
    make_get_rule("collocations/{word}/entry/examples/?sense=call", CURATORS),
    make_json_rule("POST", "collocations/{word}/entry/preview/", CURATORS, False, entry="{entry}"),
    make_json_rule(
        "POST", "collocations/{word}/entry/save/", CURATORS, False, base="{entry}", entry="{entry}"
    ),
    make_json_rule("POST", "collocations/{word}/entry/draft/", CURATORS, writes=False),
    make_json_rule("POST", "collocations/{word}/entry/comments/", CURATORS, text="Check this."),
    make_get_rule("collocations/sketch/?lemma=打&other=买", MEMBERS),
    make_get_rule(
        "collocations/sketch/lines/?lemma=打&collocate=电话&side=right&pattern=object", MEMBERS
    ),
    make_get_rule("collocations/similar/?lemma=打", MEMBERS),
    make_get_rule("collocations/precision/", MEMBERS),
    make_get_rule("collocations/precision/?format=svg", MEMBERS),
    # Files and jobs. The owner started the jobs.
    make_get_rule("import/", CURATORS),
    make_post_rule("import/", CURATORS, kind="articles", sources=TEXT_FILE),
    make_get_rule("import/{upload}/", CURATORS),
    make_post_rule("import/{upload}/", CURATORS, kind="background"),
    make_get_rule("import/{import}/undo/", CURATORS),
    make_post_rule("import/{import}/undo/", CURATORS),
    make_get_rule("export/", MEMBERS),
    make_get_rule("export/?file=inventory.csv", MEMBERS),
    make_get_rule("export/?file=project.archive", CURATORS),
    make_get_rule("jobs/{failed}/", CURATORS),
    make_post_rule("jobs/{job}/", CURATORS),
    make_get_rule("jobs/{job}/status/", CURATORS),
    # Scores. Their details reveal gold labels.
    make_get_rule("runs/", MEMBERS),
    make_get_rule("runs/?download=leaderboard.svg", MEMBERS),
    make_get_rule("runs/?download=words.csv", NON_BLIND_MEMBERS),
    make_get_rule("runs/ceiling/", MEMBERS),
    make_get_rule("runs/new/", CURATORS),
    make_post_rule("runs/new/", CURATORS, methods="mfs"),
    make_get_rule("runs/upload/", CURATORS),
    make_post_rule("runs/upload/", CURATORS, file=TEXT_FILE),
    make_post_rule("runs/again/{run}/", CURATORS),
    make_get_rule("runs/compare/?a={run}&b={uploaded_run}&word={word}", NON_BLIND_MEMBERS),
    make_get_rule("runs/{run}/", NON_BLIND_MEMBERS),
    make_get_rule("runs/{uploaded_run}/", NON_BLIND_MEMBERS),
    make_get_rule("runs/{run}/?download=key.txt", NON_BLIND_MEMBERS),
    make_post_rule("runs/{run}/delete/", CURATORS),
    make_get_rule("runs/{run}/lines/?word={word}", NON_BLIND_MEMBERS),
    make_get_rule("runs/{run}/lines/{instance}/", NON_BLIND_MEMBERS),
    make_get_rule("runs/{run}/lines/{instance}/?download=graph.svg", NON_BLIND_MEMBERS),
    make_get_rule("runs/{other_run}/lines/{instance}/", NON_BLIND_MEMBERS),
    make_post_rule("runs/{run}/lines/{instance}/", CURATORS, send_back=1),
    make_get_rule("runs/studies/", MEMBERS),
    make_get_rule("runs/studies/new/sweep/", CURATORS),
    make_post_rule("runs/studies/new/sweep/", CURATORS, methods="mfs"),
    make_get_rule("runs/studies/{study}/", MEMBERS),
    make_get_rule("runs/studies/{study}/?download=report.html", MEMBERS),
    make_post_rule("runs/studies/{study}/", CURATORS),
    # Assistance
    make_get_rule("disambiguate/", NON_BLIND_MEMBERS),
    make_get_rule("disambiguate/{tagged}/", OWNERS),
    make_post_rule("disambiguate/", NON_BLIND_MEMBERS, text="他打球。", method="mfs"),
    make_get_rule("words/{word}/discover/", CURATORS),
    make_post_rule("words/{word}/discover/", CURATORS, cluster=1),
    make_get_rule("doubts/", CURATORS),
    make_post_rule("doubts/", CURATORS, line="{decided}"),
    make_get_rule("encoders/", MEMBERS),
    make_post_rule("encoders/", NOBODY),  # only for a superuser who is also a member
)

API_RULES = add_url_prefix(
    "/api/v1/",
    make_get_rule("", NOBODY),
    make_get_rule("docs", ANYONE),
    make_get_rule("openapi.json", ANYONE),
    make_get_rule("methods", USERS),
    make_get_rule("projects", USERS),
    make_json_rule("POST", "projects", USERS, name="new", language="zh"),
    make_get_rule("deleted-projects", USERS),
    make_json_rule("POST", "deleted-projects/{deleted}/restore", OWNERS),
) + add_url_prefix(
    "/api/v1/projects/{project}",
    make_get_rule("", MEMBERS),
    make_json_rule("PATCH", "", OWNERS, name="renamed"),
    make_json_rule("DELETE", "", OWNERS),
    make_get_rule("/analyser", MEMBERS),
    make_json_rule("PUT", "/analyser", OWNERS, analyser="rjieba"),
    make_get_rule("/words", MEMBERS),
    make_get_rule("/articles", MEMBERS),
    make_get_rule("/export?what=inventory", MEMBERS),
    make_get_rule("/export?what=project&format=archive", CURATORS),
    make_get_rule("/imports", CURATORS),
    make_post_rule("/imports", CURATORS, kind="articles", files=TEXT_FILE),
    make_post_rule("/imports/{import}/undo", CURATORS),
    make_get_rule("/instances", MEMBERS),
    make_get_rule("/instances?state=gold", NON_BLIND_MEMBERS),
    make_get_rule("/instances/{instance}", MEMBERS),
    make_json_rule("PUT", "/instances/{instance}/label", TAGGERS, special="name"),
    make_get_rule("/labels?instance_id={instance}", MEMBERS),
    make_get_rule("/compounds?lemma=打", MEMBERS),
    make_json_rule("POST", "/compounds", CURATORS, writes=False, lemma="打"),
    make_get_rule("/collocations?lemma=打", MEMBERS),
    make_get_rule("/sketch?lemma=打", MEMBERS),
    make_get_rule("/sketch/comparison?lemma=打&other=买", MEMBERS),
    make_get_rule("/similar_words?lemma=打", MEMBERS),
    make_get_rule("/dictionary", MEMBERS),
    make_get_rule("/entries", MEMBERS),
    make_get_rule("/words/{word}/entry", MEMBERS),
    make_json_rule(
        "PUT", "/words/{word}/entry", CURATORS, False, version="{entry_version}", entry="{entry}"
    ),
    make_json_rule("POST", "/words/{word}/entry/draft", CURATORS, writes=False),
    make_get_rule("/words/{word}/entry/history", CURATORS),
    make_get_rule("/words/{word}/entry/comments", CURATORS),
    make_json_rule("POST", "/words/{word}/entry/comments", CURATORS, text="Check this."),
    make_get_rule("/frequencies", MEMBERS),
    make_get_rule("/keywords?where=title=", MEMBERS),
    make_get_rule("/words/{word}/distribution", NON_BLIND_MEMBERS),
    make_get_rule("/search?text=打", MEMBERS),
    make_get_rule("/search/breakdown?text=打&by=right", MEMBERS),
    make_json_rule("POST", "/search/actions", CURATORS, action="instances", text="电话"),
    make_json_rule("PUT", "/words/{word}/collocation", TAGGERS, **_PHONE, status="several"),
    make_get_rule("/runs", MEMBERS),
    make_json_rule("POST", "/runs", CURATORS, method="mfs"),
    make_get_rule("/runs/{run}", NON_BLIND_MEMBERS),
    make_get_rule("/runs/{run}/predictions", NON_BLIND_MEMBERS),
    make_json_rule(
        "POST", "/disambiguate", NON_BLIND_MEMBERS, writes=False, text="他打球。", method="mfs"
    ),
    make_post_rule("/disambiguations", NON_BLIND_MEMBERS, files=TEXT_FILE, method="mfs"),
    make_get_rule("/disambiguations/{tagged}", OWNERS),
    make_get_rule("/jobs", MEMBERS),
    make_get_rule("/jobs/{job}", CURATORS),
    make_post_rule("/jobs/{job}/cancel", CURATORS),
)

ALL_RULES = [*SITE_RULES, *PAGE_RULES, *API_RULES]
