"""Fixtures for the programs that a machine may lack. Their tests skip without them, except in CI."""

import os
import secrets
import shutil

import pytest
from sqlalchemy import NullPool, create_engine, make_url

from twin.store.address import parse_address


@pytest.fixture(autouse=True)
def no_users_database(monkeypatch):
    monkeypatch.delenv("TWIN_DB", raising=False)


@pytest.fixture(scope="session")
def chromium():
    """The browser's path."""
    return shutil.which("chromium") or pytest.skip("needs chromium on PATH")


@pytest.fixture
def postgres():
    """The URL of a new, empty database on the server at TWIN_TEST_POSTGRES."""
    server = os.environ.get("TWIN_TEST_POSTGRES") or pytest.skip("needs PostgreSQL: run `.ci/postgres make test`")
    name = f"twin_test_{secrets.token_hex(6)}"
    with create_engine(parse_address(server), poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as admin:
        admin.exec_driver_sql(f"CREATE DATABASE {name}")
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
        admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """What to give as --db: each test runs on both databases."""
    return request.getfixturevalue("postgres") if request.param == "postgres" else str(tmp_path / "twin.db")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    is_worker = hasattr(session.config, "workerinput")  # xdist's main process has every worker's results
    if os.environ.get("CI") == "true" and not is_worker and reporter.stats.get("skipped"):
        reporter.write_line("\nIn CI, a skipped test is a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
