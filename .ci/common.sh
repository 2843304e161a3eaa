# Sourced by the checks that build a copy of the checkout. They work in $CW2V_CHECKS, and use ccache if it is there.
set -euo pipefail
checkout="$(cd "$(dirname "$0")/.." && pwd)"
work="${CW2V_CHECKS:-${XDG_CACHE_HOME:-$HOME/.cache}/cw2v-checks}"
mkdir -p "$work"
work="$(cd "$work" && pwd)"

if [ ! -x "$work/tools/bin/uv" ]; then
    python3 -m venv "$work/tools"
    "$work/tools/bin/pip" install -q uv
fi
uv() { "$work/tools/bin/uv" -q "$@"; }

ccache="$(command -v ccache || true)"
export CC="$ccache ${CC:-gcc}" CCACHE_NOHASHDIR=1

# enter NAME: moves to a new copy of the sources, with uncommitted changes but with nothing built.
enter() {
    rm -rf "${work:?}/$1"
    mkdir -p "$work/$1/source"
    git -C "$checkout" ls-files -z --cached --others --exclude-standard \
        | tar -C "$checkout" --null --ignore-failed-read -cT - | tar -C "$work/$1/source" -x
    cd "$work/$1/source"
}

# activate [PYTHON]: makes an empty environment beside the copy, and uses it.
activate() {
    uv venv --clear --no-project --python "${1:-python3}" ../venv
    source ../venv/bin/activate
}
