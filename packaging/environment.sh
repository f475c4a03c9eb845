# Sourced by the other scripts here. Its functions prepare .venv and the system, and are quick once done.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
case $OSTYPE in
    msys* | cygwin*) bin=$venv/Scripts ;;
    *) bin=$venv/bin ;;
esac

say() { echo "symbrowser: $*" >&2; }

# Installs Debian packages. Fails on other systems, and for a user who cannot become root.
apt_install() {
    command -v apt-get >/dev/null || return 1
    local elevate=(env)
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || return 1
        elevate=(sudo)
    fi
    say "Installing system packages: $*"
    "${elevate[@]}" apt-get update -qq >&2 || say "Some package lists could not be updated."
    "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

find_python() {
    local name
    for name in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    say "Python 3.11 or later is needed. Install it, or name it: PYTHON=/path/to/python $0"
    return 1
}

make_environment() {
    local python
    python=$(find_python)
    if ! "$python" -c 'import ensurepip' 2>/dev/null; then
        apt_install "$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')" || {
            say "$python cannot make virtual environments. Install its venv package."
            return 1
        }
    fi
    "$python" -m venv --clear "$venv"
    echo "$root" >"$venv/home"
}

# Installs the checkout, with the extra named by $1 if any, unless pyproject.toml is as it was last time.
install_project() {
    local extra=${1:-} stamp
    stamp=$venv/installed-${extra:-plain}.toml
    # An environment does not survive being moved, or the removal of its Python.
    if [ "$(cat "$venv/home" 2>/dev/null)" != "$root" ] || ! "$bin/python" -c '' 2>/dev/null; then
        make_environment
    fi
    if ! cmp -s "$root/pyproject.toml" "$stamp"; then
        say "Installing into $venv. This takes a minute or two, once."
        (cd "$root" && "$bin/python" -m pip install --quiet --disable-pip-version-check -e ".${extra:+[$extra]}" >&2)
        cp "$root/pyproject.toml" "$stamp"
    fi
}

# Where this cannot help, the window itself names the missing library.
install_qt_libraries() {
    local plugin
    for plugin in "$venv"/lib/*/site-packages/PySide6/Qt/plugins/platforms/libqxcb.so; do
        if [[ -e $plugin && $(ldd "$plugin") == *"not found"* ]]; then
            # shellcheck disable=SC2046  # a list of words
            apt_install $("$bin/python" -c 'from symbrowser.gui.launch import DEBIAN_PACKAGES as p; print(p)') || true
        fi
    done
}
