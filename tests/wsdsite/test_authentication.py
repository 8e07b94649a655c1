"""Sessions and users that SQL loads behave as those of Django's own classes."""

import pytest
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.forms import model_to_dict
from django.urls import reverse
from django.utils import timezone

from wsdsite.authentication import UserBackend


def test_get_user_agrees_with_model_backend(owner):
    User.objects.update(last_login=timezone.now(), is_superuser=True)
    user = UserBackend().get_user(owner.pk)
    assert repr(model_to_dict(user)) == repr(model_to_dict(ModelBackend().get_user(owner.pk)))
    assert UserBackend().get_user(owner.pk + 1) is None


@pytest.mark.parametrize(
    "revoke_access",
    [
        pytest.param(lambda: Session.objects.all().delete(), id="logout"),
        pytest.param(lambda: Session.objects.update(expire_date=timezone.now()), id="expiry"),
        pytest.param(lambda: User.objects.update(password="changed"), id="password change"),
        pytest.param(lambda: User.objects.update(is_active=False), id="deactivation"),
    ],
)
def test_revocation_in_the_database_applies_to_the_next_request(owner_client, revoke_access):
    assert owner_client.get("/").status_code == 200
    revoke_access()
    assert owner_client.get("/").url == f"{reverse('login')}?next=/"
