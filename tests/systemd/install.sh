# A first install for a game that the daemon dials, the life of the service, and the user unit.
# shellcheck shell=bash disable=SC2154,SC2086  # guest.sh sets the variables, and none holds a space.

check "a dry run changes nothing" says "would run" scripts/install --dry-run --url 127.0.0.1:8765/maidlink
check "  (nothing is there)" test ! -e /opt/maidlink -a ! -e /etc/maidlink
check "install" scripts/install --url ws://127.0.0.1:8765/maidlink --token game-secret
check "it is ready with the game down" says "^active" show ActiveState
check "STATUS= has the link's state" soon says "survival: connecting" show StatusText
check "the config is private" says "^600 maidlink" stat -c '%a %U' $config
check "exposure is 1.5 or lower" systemd-analyze security --threshold=15 maidlink.service
systemd-analyze security maidlink.service | tail -n 1

start_game --token game-secret
check "the token from LoadCredential links it" soon says "survival: live" show StatusText
usermod -aG maidlink member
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
check "a bad reload fails" fails systemctl reload maidlink
check "a bad reload is reported" soon says "old config stays" log -p err
check "  (and it runs on)" soon says "^active $pid" show ActiveState MainPID
systemctl restart maidlink 2>/dev/null; sleep 5
check "a bad config is 78, and is not retried" says "^failed 78 0" show ActiveState ExecMainStatus NRestarts

cp -p /tmp/good.toml $config
add_plugin_and_http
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
maidlink backup $backup >/dev/null
echo damaged >$store
systemctl start maidlink 2>/dev/null; sleep 5
check "a damaged store is 78" says "^failed 78" show ActiveState ExecMainStatus
cat $backup >$store
install -Dm644 /dev/stdin /home/minecraft/server/usercache.json \
    <<<'[{"name": "Alex", "uuid": "00000000-0000-4000-8000-000000000002"}]'
chmod 700 /home/minecraft
install -Dm644 /dev/stdin /etc/systemd/system/maidlink.service.d/override.conf \
    <<<$'[Service]\nProtectHome=tmpfs\nBindReadOnlyPaths=/home/minecraft/server'
sed 's|^# usercache = .*|usercache = "/home/minecraft/server/usercache.json"|' /tmp/good.toml >$config
check "root can check the config" maidlink config check --config $config
install -Dm644 /dev/null ~/nekro/configs/nekro-agent.yaml
check "setup --nekro" says "172.17.0.1:8766" maidlink setup --nekro ~/nekro --config $config
systemctl daemon-reload
check "it starts from a backup, before Docker's bridge is there" systemctl start maidlink
check "  (a drop-in shows it a usercache in a home folder)" soon maidlink maids --owner Alex
ip address add 172.17.0.1/32 dev lo
check "  (and it serves once the address comes)" soon curl -sf http://172.17.0.1:8766/healthz

rm /etc/maidlink/game-token && sed -i 's/^token_file = .*/token = "game-secret"/' $config && before=$(cksum <$config)
check "installing again, with no credential file" scripts/install
check "  (keeps the config)" test "$(cksum <$config)" = "$before"
check "  (keeps the state)" says $maid maidlink bindings
check "  (leaves one release)" says "^1$" eval 'ls -d /opt/maidlink/release-* | wc -l'
check "no token is in the journal" fails says "game-secret|web-token" log

python3 -c 'import pathlib, tests.setup.games as games; games.make_game(pathlib.Path("/home/stranger/minecraft"))'
chown -R stranger /home/stranger
uid=$(id -u stranger) && systemctl start "user@$uid"
steps=$(steps_in operations.md '### Without root')
check "the manual's steps without root" as stranger env XDG_RUNTIME_DIR="/run/user/$uid" bash -exc "$steps"
check "  (and that daemon is found with no flags)" says "connecting +native" as stranger maidlink status
check "  (and is stopped for good)" says "has stopped" as stranger env XDG_RUNTIME_DIR="/run/user/$uid" maidlink stop --for-good
systemctl stop "user@$uid"

check "uninstall" scripts/install --uninstall
check "  (removes the program)" test ! -e /opt/maidlink -a ! -L /usr/local/bin/maidlink -a ! -e /run/maidlink
check "  (keeps config and state)" test -s $config -a -s $store
