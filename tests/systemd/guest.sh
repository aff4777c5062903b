#!/usr/bin/env bash
# Runs as root inside the virtual machine that scripts/test-systemd boots.
# shellcheck disable=SC2317  # The checks are called through `check` and `soon`.
export PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 HOME=/root
cd /srv/maidlink || exit
passed=0 failed=0
config=/etc/maidlink/maidlink.toml
maid=博丽灵梦

check() {
    if "${@:2}" >/tmp/check.log 2>&1; then
        passed=$((passed + 1)) && echo "ok    $1"
    else
        failed=$((failed + 1)) && echo "FAIL  $1"
        tail -n 15 /tmp/check.log && journalctl -u maidlink -n 15 --no-pager
    fi
}
soon() {
    local until=$((SECONDS + 120))
    until "$@"; do [ $SECONDS -lt $until ] && sleep 1 || return; done
}
says() { local out && out=$("${@:2}" 2>&1); echo "$out" && grep -qE -- "$1" <<<"$out"; }
fails() { ! "$@"; }
as() { runuser -u "$1" -- "${@:2}"; }
show() { for key; do systemctl show maidlink --value -p "$key"; done | paste -sd " "; }
log() { journalctl -u maidlink --no-pager -o cat "$@"; }
restarted() { [ "$(show MainPID)" != "$1" ] && [ "$(show ActiveState)" = active ]; }
web() { curl -sS -m 100 -H 'Authorization: Bearer web-token' -H 'Content-Type: application/json' "$@"; }

systemctl --version | head -n 1
check "a dry run changes nothing" says "would run" scripts/install --dry-run --url 127.0.0.1:8765/maidlink
check "  (nothing is there)" test ! -e /opt/maidlink -a ! -e /etc/maidlink
check "install" scripts/install --url ws://127.0.0.1:8765/maidlink --token game-secret
check "it is ready with the game down" says "^active" show ActiveState
check "STATUS= has the link's state" soon says "survival: connecting" show StatusText
check "the config is private" says "^600 maidlink" stat -c '%a %U' $config
check "exposure is 1.5 or lower" systemd-analyze security --threshold=15 maidlink.service
systemd-analyze security maidlink.service | tail -n 1

systemd-run --quiet --unit game maidlink sim --token game-secret --maids 3
check "the token from LoadCredential links it" soon says "survival: live" show StatusText
useradd -m -G maidlink member && useradd -m stranger
check "a member gets status with no flags" says "survival +live" as member maidlink status
check "a member can query" says "Backpack items" as member maidlink query $maid equipment
check "a member cannot read the config" fails as member cat $config
check "a stranger is refused" says "permission denied" as stranger maidlink status
check "warnings have their priority" says "nothing is listening" log -p warning..warning

pid=$(show MainPID)
printf '[players]\nSteve = "00000000-0000-4000-8000-000000000001"\n' >>$config
systemctl reload maidlink
check "reload takes a new player" soon says Steve maidlink maids --owner Steve
check "reload keeps the link" says '"connects": 1,' maidlink status --json
cp -p $config /tmp/good.toml && echo 'nonsense' >>$config
systemctl reload maidlink
check "a bad reload is reported" soon says "old config stays" log -p err
check "  (and it runs on)" soon says "^active $pid" show ActiveState MainPID
systemctl restart maidlink 2>/dev/null; sleep 5
check "a bad config is 78, and is not retried" says "^failed 78 0" show ActiveState ExecMainStatus NRestarts

cp -p /tmp/good.toml $config
cat >/etc/maidlink/counter.py <<'END'
from bridge.plugins import Plugin

plugin = Plugin(name="Counter", module_name="counter")


@plugin.mount_prompt_inject_method(name="count")
async def count(ctx):
    turns = int(await plugin.store.get(store_key="turns") or 0) + 1
    await plugin.store.set(store_key="turns", value=str(turns))
    return f"turn number {turns}"
END
cat >>$config <<'END'
[plugins]
load = ["counter.py"]
timeout = 10
[http]
address = "127.0.0.2:8766"
[[http.clients]]
name = "web"
token = "web-token"
access = "control"
END
check "it starts with a plugin and HTTP" systemctl start maidlink
soon says "survival: live" show StatusText >/dev/null
check "bind" maidlink bind chat --maid $maid
check "the plugin stores" says "turn number 1" maidlink turn chat hello
check "HTTP switches a task" soon says "Switched to task" \
    web -d '{"task_id": "farm"}' 'http://127.0.0.2:8766/v1/maids/1027c4d1/tools/switch_work_task?timeout=20'
check "a tool's arguments are checked" soon says '^(OK|NO_CHANGE)' maidlink call $maid switch_sit sit=true
check "MCP loads in the sandbox" says list_maids web -H 'Accept: application/json, text/event-stream' \
    -d '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}' http://127.0.0.2:8766/mcp
echo "memory: $(($(show MemoryCurrent) / 1048576)) MiB"

systemctl stop game
pid=$(show MainPID) && kill -9 "$pid"
check "it restarts after kill -9" soon restarted "$pid"
check "  (the plugin's value is kept)" says "turn number 2" maidlink turn chat hello
check "  (her last state is served as old)" says "Data status: not live" maidlink turn chat hello
pid=$(show MainPID) && kill -STOP "$pid"
check "the watchdog restarts it after SIGSTOP" soon restarted "$pid"
check "  (and says why)" says "Watchdog timeout" log
systemctl stop maidlink
check "a stop is clean" says "^success 0" show Result ExecMainStatus

# What docs/operations.md and docs/nekro.md tell an admin to do.
mkdir /root/backup && cp -a /var/lib/maidlink/maidlink.db /etc/maidlink /root/backup/
echo damaged >/var/lib/maidlink/maidlink.db
systemctl start maidlink 2>/dev/null; sleep 5
check "a damaged store is 78" says "^failed 78" show ActiveState ExecMainStatus
cp -a /root/backup/maidlink.db /var/lib/maidlink/
install -Dm644 /dev/stdin /home/minecraft/server/usercache.json \
    <<<'[{"name": "Alex", "uuid": "00000000-0000-4000-8000-000000000002"}]'
chmod 700 /home/minecraft
install -Dm644 /dev/stdin /etc/systemd/system/maidlink.service.d/override.conf \
    <<<$'[Service]\nProtectHome=tmpfs\nBindReadOnlyPaths=/home/minecraft/server'
sed 's|^# usercache = .*|usercache = "/home/minecraft/server/usercache.json"|' /tmp/good.toml >$config
check "root can check the config" maidlink config check --config $config
check "init --nekro" says "host.docker.internal" maidlink init --nekro --config $config
systemctl daemon-reload
check "it starts from a backup, before Docker's bridge is there" systemctl start maidlink
check "  (a drop-in shows it a usercache in a home folder)" soon maidlink maids --owner Alex
ip address add 172.17.0.1/32 dev lo
check "  (and it serves once the address comes)" soon curl -sf http://172.17.0.1:8766/healthz

rm /etc/maidlink/game-token && sed -i 's/^token_file = .*/token = "game-secret"/' $config && before=$(cksum <$config)
check "an upgrade, with no credential file" scripts/install
check "  (keeps the config)" test "$(cksum <$config)" = "$before"
check "  (keeps the state)" says $maid maidlink bindings
check "  (leaves one release)" says "^1$" eval 'ls -d /opt/maidlink/release-* | wc -l'
check "no token is in the journal" fails says "game-secret|web-token" log

uid=$(id -u stranger) && systemctl start "user@$uid"
steps=$(sed -n '/^### Without root/,/^loginctl/p' docs/operations.md | sed '1,/^```sh/d; $d')
check "the manual's steps without root" as stranger env XDG_RUNTIME_DIR="/run/user/$uid" bash -exc "$steps"
check "  (and that daemon is found with no flags)" says "connecting +maidbridge" as stranger maidlink status
systemctl stop "user@$uid"

check "uninstall" scripts/install --uninstall
check "  (removes the program)" test ! -e /opt/maidlink -a ! -L /usr/local/bin/maidlink -a ! -e /run/maidlink
check "  (keeps config and state)" test -s $config -a -s /var/lib/maidlink/maidlink.db
echo "$passed passed, $failed failed"
