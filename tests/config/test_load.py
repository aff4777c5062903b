import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.base.config.keys import paths_of, reloaded
from bridge.base.config.load import load
from bridge.base.config.settings import Config, HttpClient, ServerConfig
from bridge.base.errors import ConfigError

URL = "ws://127.0.0.1:8765/maidbridge"
CLEAN = f"""# 生存服的设置
state_dir = "state"
[debug]
socket = "s"
[commands]
timeout = 1.5
[servers."生存"]
url = "{URL}"
token = "hunter22"
[players]
"小明" = "00000000-0000-4000-8000-00000000000a"
[aliases]
"泡茶" = "teahouse:serve"
[store]
journal_megabytes = 64
[http]
address = "127.0.0.1:8766"
origins = ["https://chat.example.com"]
[[http.clients]]
name = "bot"
token = "opensesame"
servers = ["生存"]
"""


def loaded(folder, content):
    (file := folder / "c.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load(file)


def test_a_clean_file(folder):
    config = loaded(folder, CLEAN)
    server = config.servers["生存"]
    assert (server.url, server.token, server.dialect) == (URL, "hunter22", "maidbridge")
    assert (config.timeout, config.state_dir, config.warnings) == (1.5, folder / "state", ())
    assert config.clients[0].access == "read"
    assert (config.aliases, config.journal_megabytes) == ({"泡茶": "teahouse:serve"}, 64)
    assert config.origins == ("https://chat.example.com",)
    for shown in (json.dumps(config.effective()), repr(config)):
        assert "hunter22" not in shown and "opensesame" not in shown


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_as_editors_save_it(folder, encoding, line_end):
    assert loaded(folder, f"\ufeff{CLEAN}".replace("\n", line_end).encode(encoding)) == loaded(folder, CLEAN)


@pytest.mark.parametrize(("encoding", "line"), [("gbk", 7), ("utf-16-le", 1), ("utf-32", 1)])
def test_no_encoding_is_guessed(folder, encoding, line):
    with pytest.raises(ConfigError, match=f"line {line} is not Unicode; save it as UTF-8"):
        loaded(folder, CLEAN.encode(encoding))


@pytest.mark.parametrize("encoding", ["gbk", "big5"])
def test_bytes_matter_only_outside_a_comment(folder, encoding):
    assert loaded(folder, '# 種田 "功"\nstate_dir = "#" # 種田'.encode(encoding)).state_dir == folder / "#"
    with pytest.raises(ConfigError, match="line 2 is not Unicode"):
        loaded(folder, '[aliases]\n"# 種田" = "farm"'.encode(encoding))


def test_a_timeout_of_two_is_a_choice_too(folder):
    configs = [loaded(folder, text) for text in ("", "[commands]\ntimeout = 2")]
    assert [(each.timeout, each.add_on_timeout) for each in configs] == [(2, 5), (2, 2)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("token", ["px_6!l", "I`cZ", "eK_gpN"])
def test_a_short_token_is_not_taken_for_chinese(folder, token, encoding):
    (folder / "token").write_text(token, encoding=encoding)
    [server] = loaded(folder, CLEAN.replace('token = "hunter22"', 'token_file = "token"')).servers.values()
    assert server.token == token


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        *(
            ("1.5", typed)
            for typed in ('"1.5"', '"1.5s"', '" 1.5 S "', '"1500ms"', '"1.5秒"', '"1s500ms"', '".025min"')
        ),
        *(("ws://", typed) for typed in ("http://", "", " WS://", "ws:// ")),
        ('/maidbridge"', '/MaidBridge/ "'),
        ('/maidbridge"', '"\ndialect = "MaidBridge"'),
        ('"hunter22"', '" hunter22\\n"'),
        *(("hunter22", f"{start}hunter22") for start in ("Bearer ", " bearer  ", "Authorization: Bearer ")),
        ("opensesame", "Bearer opensesame"),
        ("= 64", '= "64 MB"'),
        ('["https://chat.example.com"]', '"HTTPS://Chat.example.com:443/app/"'),
        ('token = "hunter22"', 'token_file = "token"'),
        ("url = ", "url\u3000=\u00a0"),
        ('["生存"]', '"生存"'),
        ("00000000-0000-4000-8000-00000000000a", "0000000000004000800000000000000A"),
        ('"127.0.0.1:8766"', "8766"),
        ('"127.0.0.1:8766"', '"http://127.0.0.1:8766/"'),
    ],
)
def test_as_people_type_it(folder, clean, typed):
    (folder / "token").write_text("Bearer hunter22\r\n", encoding="utf-16")
    assert loaded(folder, CLEAN.replace(clean, typed)) == loaded(folder, CLEAN)


@pytest.mark.parametrize(
    ("clean", "typed", "says"),
    [
        ("timeout", "timout", "commands.timout is not a known key; did you mean timeout?"),
        ("[servers.", "[server.", "did you mean servers?"),
        ("1.5", "0", "commands.timeout must be a time from 0.01 to 60"),
        ("1.5", '"1.5.2"', "commands.timeout must be a time"),
        ("1.5", "true", "commands.timeout must be a time"),
        ("1.5", "nan", "commands.timeout must be a time"),
        ("1.5", "2s", "line 6 (timeout): text goes between two quotes"),
        ('"hunter22"', "“hunter22”", "line 9 (token) has the full-width or typographic character “"),
        ('"hunter22"', "hunter22", "line 9 (token): text goes between two quotes"),
        ('"hunter22"', "12345", "token must be text; put it between quotes"),
        ("url =", "url ＝", "character ＝ (fullwidth equals sign); type = instead"),
        ("# 生存", "```toml\n# 生存", "line 1: the ``` lines were pasted"),
        ("url =", "url:", "write key = value"),
        (":8765", "：8765", "servers.生存.url has the full-width or typographic character ："),
        (":8765", ":87650", "url has a bad host or port"),
        ("ws://", "ftp://", "url must be a ws:// or wss:// URL"),
        ("ws://", "ws://me:hunter22@", "a secret goes in token"),
        ('"state"', '"C:\\Users\\me"', "a backslash is special"),
        ('"小明"', "小明", "a name that is not ASCII needs quotes"),
        ('[servers."生存"]', "[servers]", "change the line [servers] to [servers.survival]"),
        ("[[http.clients]]", "[http.clients]", "needs double brackets"),
        ('["生存"]', '["other"]', "there is no [servers.other]"),
        (f'url = "{URL}"', "", "url is missing; add it, or add a [listen] section"),
        ('token = "hunter22"', 'token_file = "gone"', "token_file gives no token: cannot read"),
        ('token = "opensesame"', "", "every client needs token"),
        ('"s"', f'"{"s" * 108}"', "a socket's path has 107 at most"),
        ("teahouse:", "teahouse：", "aliases.泡茶 has the full-width or typographic character ："),
        ('"teahouse:serve"', '["a", "b"]', "aliases.泡茶 must be one task or choice"),
        ('"泡茶" =', 'Tea = "a:b"\ntea =', "aliases.tea differs from another name only in case"),
        ("= 64", "= 0", "store.journal_megabytes must be a number from 1 to 1000000"),
        ("https://chat", "chat", "http.origins must hold origins"),
        ('address = "127.0.0.1:8766"', "", "http.address is missing"),
        ("[players]", "[commands]", "given twice"),
        ("[players]", 'state_dir = "x"\n[players]', "move it to the top of the file"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_fix(folder, clean, typed, says):
    with pytest.raises(ConfigError) as caught:
        loaded(folder, CLEAN.replace(clean, typed))
    text = str(caught.value)
    assert text.startswith(str(folder / "c.toml")) and says in text and "hunter22" not in text


def test_a_reload_changes_all_but_what_needs_a_restart(folder):
    old = loaded(folder, CLEAN)
    changed = CLEAN.replace("泡茶", "倒茶").replace("= 64", "= 8").replace("chat.", "www.")
    changed += "[plugins]\ntimeout = 3\n"
    waits = changed.replace("8766", "1").replace('"state"', '"other"') + "recent = false"
    assert reloaded(old, loaded(folder, waits)) == (
        loaded(folder, changed),
        ["state_dir", "plugins.recent", "[http]"],
    )


def test_every_key_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/configuration.md").read_text(encoding="utf-8")
    for settings_class in (Config, ServerConfig, HttpClient):
        for path in paths_of(settings_class):
            assert re.search(rf"`\[*({path}|{path.rpartition('.')[2]})[`.\]]", manual), path


def test_a_credential_comes_before_a_file_beside_the_config(folder, monkeypatch):
    (folder / "credentials").mkdir()
    (folder / "credentials/token").write_text("from-systemd")
    (folder / "token").write_text("beside")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(folder / "credentials"))
    config = loaded(folder, CLEAN.replace('token = "hunter22"', 'token_file = "token"'))
    assert config.servers["生存"].token == "from-systemd"


@pytest.mark.parametrize("token", ["R`yCF", "c9O|fC!d(4.!#", "`{B<PDk#bz_"])
def test_a_token_that_looks_like_no_language_is_read_as_it_is(folder, token):
    (folder / "token").write_text(token + "\n")
    assert (
        loaded(folder, CLEAN.replace('token = "hunter22"', 'token_file = "token"')).servers["生存"].token
        == token
    )


@pytest.mark.parametrize(
    ("start", "warned"), [("ws://mc.example", True), ("wss://mc.example", False), ("ws://[::1]", False)]
)
def test_a_token_in_clear_gets_a_warning(folder, start, warned):
    warnings = loaded(folder, CLEAN.replace("ws://127.0.0.1", start)).warnings
    assert ["sent in clear" in warning for warning in warnings] == [True] * warned


toml_values = st.one_of(
    st.text(max_size=12).map(lambda text: json.dumps(text, ensure_ascii=False)),
    st.text("ws:/[].@?#-1a~\\%", max_size=12).map(json.dumps),
    st.integers().map(str),
    st.sampled_from(
        ["inf", "1e400", "[]", "[[]]", "{}", "[{}]", "{a = 1}", "true", "1979-05-27", "07:32:00"]
    ),
)


@settings(max_examples=400)
@given(st.data())
def test_a_damaged_config_gives_settings_or_a_config_error(tmp_path_factory, data):
    lines = CLEAN.encode().splitlines()
    place = data.draw(st.integers(0, len(lines) - 1))
    key = data.draw(st.sampled_from([lines[place].split(b"=")[0], b"ca_file", b"cert_file", b"maids"]))
    lines[place] = data.draw(toml_values.map(lambda value: key + b"=" + value.encode()) | st.binary())
    with suppress(ConfigError):
        assert json.dumps(loaded(tmp_path_factory.getbasetemp(), b"\n".join(lines)).effective())


@pytest.mark.parametrize(
    ("games", "bots", "is_refused"),
    [
        ("127.0.0.1:9000", "127.0.0.1:9000", True),
        ("0.0.0.0:9000", "127.0.0.1:9000", True),
        ("127.0.0.1:9000", "172.17.0.1:9000", False),
        ("0.0.0.0:9000", "[::1]:9000", False),
        ("127.0.0.1:0", "127.0.0.1:0", False),
    ],
)
def test_games_and_bots_cannot_share_a_port(folder, games, bots, is_refused):
    text = f'[listen]\naddress = "{games}"\n[http]\naddress = "{bots}"\n'
    if is_refused:
        with pytest.raises(ConfigError, match="has the port of listen"):
            loaded(folder, text)
    else:
        assert str(loaded(folder, text).http.address) == bots
