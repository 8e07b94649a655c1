"""The production settings, with a temporary data directory and database."""

import atexit
import os
import shutil
import tempfile

from tests.support.databases import DATABASE_URL, generate_database_name

os.environ["SENSELOOM_HOME"] = tempfile.mkdtemp(prefix="senseloom-test-")
atexit.register(shutil.rmtree, os.environ["SENSELOOM_HOME"], ignore_errors=True)

from wsdsite.settings import *  # noqa: E402, F403

DATABASES["default"]["TEST"] = {"NAME": generate_database_name() if DATABASE_URL else ":memory:"}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
