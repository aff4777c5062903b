#!/usr/bin/env bash
# Runs as root inside the virtual machine that scripts/test-systemd boots. Its arguments name the parts to run.
# shellcheck disable=SC2317,SC2034  # The parts use these functions and variables.
export PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 HOME=/root
cd /srv/maidlink || exit
passed=0 failed=0
config=/etc/maidlink/maidlink.toml
store=/var/lib/maidlink/maidlink.db
backup=/root/maidlink-backup.db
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
    local until=$((SECONDS + 300))
    until "$@"; do [ $SECONDS -lt $until ] && sleep 1 || return; done
}
says() { local out && out=$("${@:2}" 2>&1); echo "$out" && grep -qE -- "$1" <<<"$out"; }
fails() { ! "$@"; }
as() { runuser -u "$1" -- "${@:2}"; }
show() { for key; do systemctl show maidlink --value -p "$key"; done | paste -sd " "; }
log() { journalctl -u maidlink --no-pager -o cat "$@"; }
restarted() { [ "$(show MainPID)" != "$1" ] && [ "$(show ActiveState)" = active ]; }
web() { curl -sS -m 100 -H 'Authorization: Bearer web-token' -H 'Content-Type: application/json' "$@"; }


# steps_in PAGE HEADING: the first block of commands under that heading of the manual.
steps_in() { sed -n "/^$2\$/,\$p" "/srv/maidlink/docs/$1" | sed '1,/^```sh/d; /^```/,$d'; }
# follow PAGE HEADING: runs them. This is root already.
follow() {
    local steps && steps=$(steps_in "$@" | sed 's/sudo //g')
    [ -n "$steps" ] && bash -exc "$steps"
}

# The simulator leaves its first three maids alone, so nothing happens to them unless it is told.
start_game() {
    systemd-run --quiet --collect --unit game -p StandardInput=file:/run/game.in maidlink sim --maids 3 "$@"
}
tell_game() { printf '%s\n' "$@" >&3; }

add_plugin_and_http() {
    cp /srv/maidlink/tests/systemd/plugins/counter.py /etc/maidlink/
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
}

remove_everything() {
    systemctl stop game maidlink
    scripts/install --uninstall
    systemctl reset-failed
    rm -rf /etc/maidlink /var/lib/maidlink /etc/systemd/system/maidlink.service.d
    journalctl --rotate && journalctl --vacuum-time=1s
}

systemctl --version | head -n 1
mkfifo /run/game.in && exec 3<>/run/game.in
useradd -m member && useradd -m stranger
for part; do
    echo "== $part, after $SECONDS s"
    # shellcheck disable=SC1090
    . "tests/systemd/$part.sh"
    remove_everything >/dev/null 2>&1
done
echo "$passed passed, $failed failed, in $SECONDS s"
