"""Helpers for the browser tests of the tagging pages."""

from playwright.sync_api import expect

from annotation.models.fields import unpack_senses
from tests.browser.steps import log_in
from tests.support.files import make_instance_row, write_file

SENSE_COUNT = 40


def create_tagging_project(server, page, texts=None, articles=()):
    """Create a project in which 打 has 40 senses, log `page` in, and return the project's URL."""
    inventory = [
        {"lemma": "打", "sense": f"s{n}", "gloss": f"义{n}"} for n in range(1, SENSE_COUNT + 1)
    ]
    # Test instances are never chosen as representatives, so the queue is in shuffle-key order.
    instances = [make_instance_row(text, split="test") for text in texts or ()]
    files = {"inventory": inventory, "instances": instances, "articles": list(articles)}
    script = ["from django.core.management import call_command"]
    for kind, rows in files.items():
        if rows:
            path = str(write_file(server.data_directory / f"{kind}.jsonl", rows))
            script.append(
                f"call_command('import_data', 'p', {path!r}, '--as', '{kind}', '--lang', 'zh')"
            )
    result = server.run_command("shell", "-c", "\n".join(script))
    assert result.returncode == 0, result.stderr
    log_in(page, server, "owner")
    [(pk,)] = server.execute_sql("SELECT id FROM annotation_project WHERE name = 'p'")
    return f"{server.url}/p/{pk}/"


def make_numbered_texts(count):
    return [f"第{n}个人[打]了。" for n in range(count)]


def open_tagging_page(page, project_url):
    page.goto(f"{project_url}tag/")
    expect(page.locator("#sentence mark")).to_be_visible()


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def get_current_instance_id(page):
    return int(page.locator("#item").get_attribute("data-instance"))


def get_shuffled_instance_ids(server):
    """Return the project's instance ids in shuffle-key order, which is the queue's order."""
    sql = """SELECT i.id FROM annotation_instance i JOIN annotation_project p ON p.id = project_id
             WHERE p.name = 'p' ORDER BY shuffle_key"""
    return [pk for (pk,) in server.execute_sql(sql)]


def get_word_id(server, instance_id):
    sql = "SELECT word_id FROM annotation_instance WHERE id = ?"
    return server.execute_sql(sql, instance_id)[0][0]


def get_stored_labels(server, table="label"):
    """Map each instance id in `table` to its sense numbers, as in "1+2", or its special tag."""
    sense_numbers = dict(server.execute_sql("SELECT id, number FROM annotation_sense"))
    rows = server.execute_sql(f"SELECT instance_id, senses, special FROM annotation_{table}")
    project_instance_ids = set(get_shuffled_instance_ids(server))
    return {
        pk: special or "+".join(str(sense_numbers[sense]) for sense in unpack_senses(senses))
        for pk, senses, special in rows
        if pk in project_instance_ids
    }


def count_label_events(server):
    sql = "SELECT count(*) FROM annotation_event WHERE action = 'label' AND operation IS NOT NULL"
    return server.execute_sql(sql)[0][0]


def create_suggestions(server, sense_numbers):
    """Store a suggestion for each item of `sense_numbers`, which is keyed by instance id."""
    script = f"""
from annotation.models import Instance, Project, Suggestion
Project.objects.update(suggest_on_test=True)
for pk, number in {sense_numbers!r}.items():
    sense = Instance.objects.get(pk=pk).word.senses.get(number=number)
    Suggestion.objects.create(
        instance_id=pk, source="dictionary", sense=sense, confidence=0.875, reason="A rule"
    )"""
    result = server.run_command("shell", "-c", script)
    assert result.returncode == 0, result.stderr
