"""A pytest plugin for the applications' suites, which spares them slow hashing and collected static files."""

import hashlib
import sys


def pytest_sessionstart() -> None:
    scrypt, pbkdf2 = hashlib.scrypt, hashlib.pbkdf2_hmac
    hashlib.scrypt = lambda password, **cost: scrypt(password, **cost | {"n": 2})
    hashlib.pbkdf2_hmac = lambda name, password, salt, _, dklen=None: pbkdf2(name, password, salt, 1, dklen)
    if (django := sys.modules.get("django.conf")) and django.settings.configured:
        storage = "django.contrib.staticfiles.storage.StaticFilesStorage"
        django.settings.STORAGES["staticfiles"] = {"BACKEND": storage}
