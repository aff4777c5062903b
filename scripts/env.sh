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
        (cd "$root" && "$venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2)
        touch "$stamp"
    fi
    export PATH=$venv/bin:$PATH
}
