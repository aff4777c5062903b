# A first install for our mod. The guest has no JDK, so the simulator dials with the mod's config in the jar's place.
# shellcheck shell=bash disable=SC2154,SC2086  # guest.sh sets the variables, and none holds a space.

server=/home/minecraft/server
settings=$server/config/maidlink.properties
setting() { sed -n "s/^$1 = //p" $settings; }
useradd -m minecraft && as minecraft mkdir -p $server/mods
python3 -c 'import pathlib, sys, tests.setup.games as games; games.make_game(pathlib.Path(sys.argv[1]))' $server

check "build-mod says how to get a JDK" says "apt install default-jdk-headless" scripts/build-mod
check "a dry run of --mod" says "would run.* setup .*$server" scripts/install --dry-run --mod $server
check "  (writes nothing)" test ! -e $settings -a ! -e $config
check "install --mod" scripts/install --mod $server
check "  (gives the game a jar that its user can read)" as minecraft cmp $server/mods/maidlink-*.jar bridge/jars/*neoforge*.jar
check "  (starts the service)" says "^active" show ActiveState
check "  (keeps the config private)" says "^600 maidlink" stat -c '%a %U' $config
check "  (gives the mod's config to the game's user alone)" says "^600 minecraft" stat -c '%a %U' $settings

start_game --dial "$(setting url)" --token "$(setting token)"
check "a game with that config dials in" soon says "survival: live" show StatusText
check "  (and names the owners)" says "$maid \(Steve\)" maidlink roster
check "  (and she speaks)" soon says "^OK" maidlink say --maid 灵梦 回家吃饭了
check "root checks the config beside the service" maidlink check --config $config

install -Dm644 /dev/null ~/srv/nekro_agent/configs/nekro-agent.yaml
check "setup --nekro" maidlink setup --nekro ~/srv/nekro_agent --address 172.17.0.1:8766 --config $config
check "  (writes the plugin)" test -s ~/srv/nekro_agent/plugins/workdir/maidlink/__init__.py
check "  (and the game dials again, though Docker's bridge is not there)" soon says "survival: live" show StatusText

check "setup adds a rented server" maidlink setup --config $config --address home.example:8767 --name creative
check "  (and the config stays private)" says "^600 maidlink" stat -c '%a %U' $config
check "  (as does the key)" says "^600 maidlink" stat -c '%a %U' /etc/maidlink/maidlink-key.pem
check "  (and the first game dials again)" soon says "survival: live" show StatusText
check "  (and the second is awaited)" says "creative" show StatusText
check "the mod's token is not in the journal" fails says "$(setting token)" log
