# The service is installed, used and upgraded. Then come the journal, the sandbox, backups and a store of format 3.
# shellcheck shell=bash disable=SC2154,SC2086  # guest.sh sets the variables, and none holds a space.

kept() { python3 tests/systemd/kept.py; }
same_as() { kept | diff "$1" -; }
sql() { python3 -c 'import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchone())' "$@"; }
journal() { maidlink history --json | python3 -c 'import json, sys; print(*json.load(sys.stdin)["entries"], sep="\n")'; }
api=http://127.0.0.2:8766/v1

check "it installs" scripts/install --url ws://127.0.0.1:8765/maidlink --token game-secret
printf '[players]\nSteve = "00000000-0000-4000-8000-000000000001"\n' >>$config
add_plugin_and_http
start_game --token game-secret
systemctl restart maidlink
check "  (and links)" soon says "survival: live" show StatusText
check "  (binds a maid)" maidlink bind 群 --maid $maid --access control
check "  (binds an owner)" maidlink bind friends --owner Steve
check "  (binds a client's chat)" says 琪露诺 web -X PUT -d '{"maid": "琪露诺"}' $api/chats/room/maids
check "  (switches a task)" soon says '^(OK|NO_CHANGE)' maidlink call $maid switch_work_task task_id=farm
check "  (keeps a plugin's value)" soon says "turn number 1" maidlink turn 群 hello
tell_game "unload 十六夜咲夜" "kill 琪露诺"
soon says '"died"' web $api/maids >/dev/null
systemctl stop game # Before the two come back by themselves.
soon fails says "survival: live" show StatusText >/dev/null
soon says "'kind': 'link'.*'down': True" eval 'journal | tail -n 1' >/dev/null
kept >/tmp/before && journal >/tmp/entries
check "  (has three bindings)" says "^3$" grep -c ^binding /tmp/before
check "  (has a present, an unloaded and a dead maid)" \
    says "^3$" grep -cE "^maid ($maid unseen .*:farm|十六夜咲夜 unloaded|琪露诺 died)" /tmp/before

# This plugin reads a variable as it loads, and the service does not have it yet.
cp tests/systemd/plugins/sandboxed.py /etc/maidlink/
sed -i 's/^load = .*/load = ["counter.py", "sandboxed.py"]/' $config
pid=$(show MainPID) && release=$(readlink /opt/maidlink/current) && before=$(cksum <$config)
check "a plugin that cannot load stops the upgrade" says "sandboxed.py cannot load.*GREETING" scripts/install
check "  (and the old release runs on)" \
    test "$(show MainPID) $(echo /opt/maidlink/release-*)" = "$pid $release"
install -Dm644 /dev/stdin /etc/systemd/system/maidlink.service.d/override.conf \
    <<<$'[Service]\nEnvironment="GREETING=good $day,"'
systemctl daemon-reload

check "the manual's upgrade" follow ../CHANGELOG.md '## How to upgrade'
check "  (keeps the config)" test "$(cksum <$config)" = "$before"
check "  (keeps every binding, maid and value of hers)" same_as /tmp/before
check "  (keeps the plugin's value)" soon says "turn number 2" maidlink turn 群 hello
check "  (keeps the journal, and adds nothing)" eval 'journal | diff /tmp/entries -'
last=$(sql $store 'SELECT max(id) FROM journal')
check "exposure is still 1.5 or lower" systemd-analyze security --threshold=15 maidlink.service

start_game --token game-secret
check "it links with the old token" soon says "survival: live" show StatusText
check "the old binding commands by a nickname" \
    soon says '^(OK|NO_CHANGE)' maidlink call 灵梦 switch_work_task task_id=种地 --chat 群
tell_game "hurt $maid"
check "a hook runs in the sandbox, and she speaks" soon says 好痛 maidlink history --kinds said
# shellcheck disable=SC2016  # The dollar sign is part of the text.
check "a tool runs in a thread, with the unit's variable" says 'OK: good \$day, steve' maidlink call greet word=steve
check "  (and its pattern is checked)" says "^INVALID" maidlink call greet word=R2D2
pid=$(show MainPID)
check "a plugin that holds the event loop" says "^UNKNOWN" maidlink call hold_loop --timeout 50
check "  (is interrupted by the timer's signal)" says "it had blocked for" maidlink plugins --json
check "  (before the watchdog bites)" says "^active $pid" show ActiveState MainPID
maidlink call hold_thread --timeout 1 >/dev/null
systemctl stop maidlink
check "a stop is clean with a plugin's thread stuck" says "^success 0" show Result ExecMainStatus

tell_game "kill 琪露诺"
systemctl start maidlink
check "a death during a stop is in the history" soon says "琪露诺.* died, killed by Zombie" maidlink history --after $last
tell_game "revive 琪露诺"
check "  (and her revival)" soon says '"revived"' web "$api/history?chat=room&after=$last"
systemctl stop game
soon says "'kind': 'link'.*'down': True" eval 'journal | tail -n 1' >/dev/null
journal >/tmp/journal && kept >/tmp/before
systemctl restart maidlink
check "the history is the same after a restart" eval 'journal | diff /tmp/journal -'
# By her first UUID, since the simulator may kill a revived maid by chance. She also died before the upgrade.
check "  (and has each death once)" says "^2$" grep -c "'maid': 'e4b06ce6.*'kind': 'died'" /tmp/journal

check "the manual's backup, while it runs" follow operations.md '### Backup'
check "  (is for root alone)" says "^600 root" stat -c '%a %U' $backup
usermod -aG maidlink member
check "  (and a member is told to use sudo)" says "try it with sudo" as member maidlink backup /tmp/member.db
check "the service writes after it" maidlink bind later --owner Steve
systemctl stop maidlink
check "a backup while it is stopped" maidlink backup /root/stopped.db
check "  (has the later binding)" says "^4$" sql /root/stopped.db 'SELECT count(*) FROM bindings'
# A crash in the middle of a write. SQLite would roll this journal back into a restored file.
as maidlink python3 - $store <<'END'
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 1")
db.execute("DELETE FROM bindings")
db.execute("UPDATE maids SET maid = zeroblob(1000000)")
os._exit(0)
END
check "a crash leaves a rollback journal" test -s $store-journal
check "the manual's restore" follow operations.md '### Restore'
check "  (gives the bindings and maids of the backup)" same_as /tmp/before
check "  (and its history)" eval 'journal | diff /tmp/journal -'
check "  (and can be written)" soon says "turn number 3" maidlink turn 群 hello

systemd-run --quiet --collect --unit lock --uid maidlink python3 -c "import sqlite3, time
db = sqlite3.connect('$store', timeout=60); db.execute('BEGIN EXCLUSIVE'); time.sleep(3600)"
check "another program locks the store" soon says "is locked" maidlink bind later --owner Steve
start_game --token game-secret
check "  (and commands go on)" soon says '^(OK|NO_CHANGE)' maidlink call 灵梦 switch_work_task task_id=farm
systemctl stop maidlink game
check "  (and a stop gives up on it)" says "^success 0" show Result ExecMainStatus
systemctl stop lock

cp tests/store/format-3.db $backup
check "it starts from a store of format 3" follow operations.md '### Restore'
check "  (and has its bindings)" soon says alex maidlink bindings
check "  (and has migrated it)" fails says "^3$" sql $store 'PRAGMA user_version'
check "  (after copying it inside the sandbox)" \
    test -n "$(find /var/lib/maidlink -type f -size "$(stat -c %s $backup)c" ! -name maidlink.db)"
