"""The one-time setup link."""

from django.contrib.auth.models import User

from annotation.services.projects.creation import create_project
from tests.support.server import PASSWORD
from wsdsite.services.setup_token import get_setup_path, redeem_setup_token

ACCOUNT = {"username": "lin", "password1": PASSWORD, "password2": PASSWORD}


def test_setup_link_creates_one_superuser_who_adopts_ownerless_projects(db, client):
    create_project("made by a command", "zh", owner=None)
    link = get_setup_path()
    assert "made by a command" in client.post(link, ACCOUNT, follow=True).text
    assert client.post(link, ACCOUNT | {"username": "second"}).status_code == 404
    assert (User.objects.get().is_superuser, get_setup_path()) == (True, None)


def test_invalid_setup_token_creates_no_account(db, client):
    assert client.post("/setup/guess/", ACCOUNT).status_code == 404
    assert not User.objects.exists()


def test_setup_token_is_checked_again_when_the_account_is_saved(db):
    token = get_setup_path().split("/")[2]
    assert [redeem_setup_token(token, User(username=name)) for name in "ab"] == [True, False]
    assert User.objects.get().username == "a"
