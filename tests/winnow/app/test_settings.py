import os
from pathlib import Path

import pytest

from winnow.app.settings import load_settings
from winnow.domain.errors import WinnowError

ENV = "WINNOW_BOT_TOKEN=123:abc\nWINNOW_ADMIN_IDS=1,2\nWINNOW_DATA_DIR=/srv/данные\n"


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WINNOW_DATA_DIR")
    return tmp_path / ".env"


@pytest.mark.parametrize(
    "text",
    [
        ENV,
        "\ufeff" + ENV.replace("\n", "\r\n"),
        ENV.replace("=", ' = "').replace("\n", '"  # why\n'),
        ENV.replace("WINNOW", "export WINNOW"),
        ENV.replace("WINNOW", "SET WINNOW").replace("\n", "\r\n"),
        ENV.replace("WINNOW", 'set "WINNOW').replace("\n", '"\r\n'),
        ENV.replace("WINNOW", "$env:WINNOW").replace("=", ' = "').replace("\n", '"\n'),
        f"# Notes\n\nOTHER=1\nWINNOW_ACCESS=\n{ENV}".rstrip(),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_env_files_as_people_save_them(env_file, text, encoding):
    env_file.write_bytes(text.encode(encoding).replace(b"\xff\xfe" * 2, b"\xff\xfe"))
    settings = load_settings()
    assert settings.bot_token.get_secret_value() == "123:abc"
    assert (settings.admin_ids, settings.access) == ({1, 2}, "invite")
    assert settings.data_dir == Path("/srv/данные")


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp1251"])
def test_an_env_file_in_another_encoding_is_refused(env_file, encoding):
    env_file.write_bytes(ENV.encode(encoding))
    with pytest.raises(WinnowError, match="Save it as UTF-8"):
        load_settings()


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("WINNOW_BOT_TOKN=hunter2", "Did you mean WINNOW_BOT_TOKEN"),
        ("WINOW_BOT_TOKEN=hunter2", "Did you mean WINNOW_BOT_TOKEN"),
        ("WINNOW_BOT_TOKEN: hunter2", "Line 3 of .env"),
        ('WINNOW_BOT_TOKEN="hunter2', "Line 3 of .env"),
    ],
)
def test_a_line_that_would_be_ignored_is_named_but_not_quoted(env_file, line, advice):
    env_file.write_text(f"OTHER=1\n\n{line}\n")
    with pytest.raises(WinnowError, match=advice) as failure:
        load_settings()
    assert "hunter2" not in str(failure.value)


def test_a_misspelt_variable_is_warned_of(monkeypatch, caplog):
    monkeypatch.setenv("WINNOW_ACESS", "open")
    assert load_settings().access == "invite"
    assert "Did you mean WINNOW_ACCESS" in caplog.text


def test_the_name_that_notepad_gives_is_noticed(env_file):
    env_file.with_name(".env.txt").write_text(ENV)
    with pytest.raises(WinnowError, match="Rename"):
        load_settings()


def test_the_environment_wins_unless_it_is_empty(env_file, monkeypatch):
    env_file.write_text(ENV)
    monkeypatch.setenv("WINNOW_ADMIN_IDS", "3")
    monkeypatch.setenv("WINNOW_BOT_TOKEN", "")
    settings = load_settings()
    assert (settings.admin_ids, settings.token()) == ({3}, "123:abc")


@pytest.mark.parametrize("text", ["1,2", " 1, 2, ", "1;2", "1 2", "2,1,1\r"])
def test_lists_are_separated_as_people_separate_them(monkeypatch, text):
    monkeypatch.setenv("WINNOW_ADMIN_IDS", text)
    assert load_settings().admin_ids == {1, 2}


def test_values_may_be_padded(monkeypatch):
    monkeypatch.setenv("WINNOW_ACCESS", "Open\r")
    monkeypatch.setenv("WINNOW_DATA_DIR", " ~/winnow\r")
    monkeypatch.setenv("WINNOW_ALLOWED_PRIVATE_HOSTS", "nas.lan:8080, 10.0.0.0/8")
    settings = load_settings()
    assert (settings.access, settings.data_dir) == ("open", Path.home() / "winnow")
    assert settings.allowed_private_hosts == ("nas.lan:8080", "10.0.0.0/8")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WINNOW_ADMIN_IDS", "@ann"),
        ("WINNOW_ADMIN_IDS", "-1001"),
        ("WINNOW_ACCESS", "public"),
        ("WINNOW_TELEGRAM_API_URL", "user:hunter2@proxy"),
        ("WINNOW_POLL_MINUTES", "nan"),
        ("WINNOW_KEEP_DAYS", "99999999999"),
    ],
)
def test_a_bad_value_is_named_but_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(WinnowError, match=name) as failure:
        load_settings()
    assert value not in str(failure.value)


@pytest.fixture
def no_proxy_set(monkeypatch):
    for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("line", "url"),
    [
        ("WINNOW_PROXY=socks5h://ann:pw@proxy.test:1080/", "socks5://ann:pw@proxy.test:1080"),
        ("ALL_PROXY=socks://proxy.test:1080", "socks5://proxy.test:1080"),
        ("https_proxy=proxy.test:3128", "http://proxy.test:3128"),
        ("HTTPS_PROXY=other.test:1\nWINNOW_PROXY=http://proxy.test:1", "http://proxy.test:1"),
    ],
)
def test_a_proxy_under_our_name_or_a_customary_one(env_file, no_proxy_set, line, url):
    env_file.write_text(f"{line}\nNO_PROXY=.lan.test, nas")
    proxy = load_settings().outbound_proxy()
    assert proxy.url == url
    hosts = ["news.test", "rss.lan.test", "nas", "localhost", "[::1]"]
    assert list(filter(proxy.covers, hosts)) == ["news.test"]


@pytest.mark.parametrize(
    "line", ["ALL_PROXY=ftp://ann:hunter2@proxy.test:1", "WINNOW_PROXY=socks5://ann:hunter2"]
)
def test_a_malformed_proxy_is_named_without_its_password(env_file, no_proxy_set, line):
    env_file.write_text(line)
    with pytest.raises(WinnowError, match=f"^{line.partition('=')[0]}: .*should look like") as told:
        load_settings()
    assert "hunter2" not in str(told.value)
