# Sourced by the other scripts: finds Python, and keeps a virtual environment in the checkout.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Prints the path of a Python 3.11 or later: $PYTHON if set, else the first that is found.
find_python() {
    local name
    for name in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$name" -c 'import sys; print(sys.executable)'
            return
        fi
        [ -z "${PYTHON:-}" ] || break
    done
    cat >&2 <<END
maidlink needs Python 3.11 or later, and ${PYTHON:-none on the PATH} is not one.
  Debian 12, Ubuntu 24.04:  sudo apt install python3 python3-venv
  Ubuntu 22.04:             sudo apt install python3.11 python3.11-venv
  RHEL 9 and its kin:       sudo dnf install python3.11
  macOS:                    brew install python
END
    return 1
}

# make_venv PYTHON FOLDER
make_venv() {
    "$1" -m venv --clear "$2" || {
        echo "Could not make a virtual environment. On Debian or Ubuntu: sudo apt install python3-venv" >&2
        return 1
    }
}

# use_venv FOLDER PIP_ARGUMENT...: installs unless that was done for this pyproject.toml, and activates.
# If $UV names uv, that installs, which is many times faster than pip.
use_venv() {
    local venv=$root/$1 stamp python
    shift
    stamp=$venv/.installed-$(echo "$root $*" | cat - "$root/pyproject.toml" | cksum | cut -d' ' -f1)
    if [ ! -e "$stamp" ] || [ ! -x "$venv/bin/python" ]; then
        echo "Setting up $venv ..." >&2
        if ! "$venv/bin/pip" --version >/dev/null 2>&1; then
            python=$(find_python)
            make_venv "$python" "$venv"
        fi
        if [ -n "${UV:-}" ]; then
            (cd "$root" && "$UV" pip install --quiet --python "$venv/bin/python" "$@" >&2)
        else
            (cd "$root" && "$venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2)
        fi
        touch "$stamp"
    fi
    export PATH=$venv/bin:$PATH
}

javac_version() {
    "${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version 2>&1 | sed -n 's/^javac \([0-9]*\).*/\1/p' || true
}

# Prints what a build of the mod's jars depends on: a sum of their sources and version, and then javac's version.
mod_origin() {
    local sum
    sum=$(cd "$root" && find mod bridge/__init__.py -type f -not -path '*/target/*' -not -path '*/src/test/*' \
        -not -path 'mod/*host/*' -not -path '*/.*' | LC_ALL=C sort | xargs cksum | cksum | cut -d' ' -f1)
    printf 'sources %s\njavac %s\n' "$sum" "$(javac_version)"
}

# maven ARGUMENT...: runs Maven on mod/, which gets the daemon's version.
maven() {
    local javac version
    javac=$(javac_version)
    if [ "${javac:-0}" -lt 17 ] || ! command -v mvn >/dev/null; then
        cat >&2 <<END
The mod is built with a JDK 17 or later and Maven. Found: ${javac:+JDK }${javac:-no JDK}, $(command -v mvn || echo no Maven).
  Debian 12, Ubuntu 24.04:  sudo apt install default-jdk-headless maven
  Ubuntu 22.04:             sudo apt install openjdk-17-jdk-headless maven
  RHEL 9 and its kin:       sudo dnf install maven-openjdk17
  macOS:                    brew install maven, and set JAVA_HOME to \$(brew --prefix openjdk)
With several JDKs, JAVA_HOME chooses one.
END
        return 1
    fi
    version=$(sed -n 's/^__version__ = "\(.*\)"/\1/p' "$root/bridge/__init__.py")
    echo "Running Maven. Its first run downloads its plugins ..." >&2
    MAVEN_OPTS="-Djansi.noreset=true ${MAVEN_OPTS:-}" \
        mvn --batch-mode --quiet --file "$root/mod/pom.xml" "-Drevision=$version" "$@" >&2
}

build_mod_if_stale() {
    local host=$root/mod/target/stand-in-host.jar
    if ! ls "$root"/mod/target/maidlink-*.jar "$host" >/dev/null 2>&1 ||
        [ -n "$(find "$root"/mod/*/src/main -type f -newer "$host")" ]; then
        "$root/scripts/build-mod" >/dev/null
    fi
}
