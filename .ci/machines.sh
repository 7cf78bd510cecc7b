# shellcheck shell=bash
# The programs and interpreters that .ci/run needs. Each use_ function exports PYTHON.

debian_packages() {
    if dpkg -s "$@" >/dev/null 2>&1; then return; fi
    local as_root=()
    if [ "$(id -u)" != 0 ]; then as_root=(sudo); fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# This machine's Python of that version, or else conda-forge's.
use_python() {
    export PYTHON=python$1
    if "$PYTHON" -c 'import ensurepip' 2>/dev/null; then return; fi
    PYTHON=$WORK/python-$1/bin/python
    if [ -x "$PYTHON" ]; then return; fi
    command -v micromamba >/dev/null || { echo "install python$1 or micromamba" >&2; exit 1; }
    micromamba create --quiet --yes --prefix "$WORK/python-$1" --channel conda-forge "python=$1"
}

# Debian's Python for Arm under qemu, with nnet from the current folder.
use_arm_python() {
    local arm=$WORK/arm version
    debian_packages qemu-user-static
    if [ ! -x "$arm/python" ]; then
        unpack_arm_packages "$arm" python3 libstdc++6
        # The script is also sys.executable, so that the kernels' compiler is emulated too.
        cat >"$arm/python" <<END
#!/bin/sh
export PYTHONHOME='$arm/usr' PYTHONPATH='$arm/libraries'
exec qemu-aarch64-static -cpu neoverse-n1 -L '$arm' -0 "\$0" '$arm/usr/bin/python3' "\$@"
END
        chmod +x "$arm/python"
    fi
    version=$("$arm/python" -c 'import sys; print(*sys.version_info[:2], sep=".")')
    use_python "$version"
    install_wheels "$arm/libraries" --platform={manylinux2014,manylinux_2_28}_aarch64
    export PYTHON=$arm/python
}

# With lists and a cache of its own, apt needs no root and leaves this machine's packages alone.
unpack_arm_packages() {
    local folder=$1 package
    shift
    mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial"
    touch "$folder/apt/status"
    local options=(
        -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$folder/apt"
        -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::State::Status=$folder/apt/status"
    )
    apt-get "${options[@]}" update
    apt-get "${options[@]}" install --download-only --no-install-recommends "$@"
    for package in "$folder"/apt/archives/*.deb; do dpkg -x "$package" "$folder"; done
}

# conda-forge's Python for Windows under Wine, with nnet from the current folder.
use_windows_python() {
    local windows=$WORK/windows
    debian_packages wine wine64
    export WINEPREFIX=$WORK/wine WINEDEBUG=-all
    if [ ! -e "$windows/python.exe" ]; then
        micromamba create --quiet --yes --prefix "$windows" --channel conda-forge \
            --platform win-64 "python=$1"
        wine winecfg -v win10
    fi
    use_python "$1"
    # pip reads markers for the system that it runs on, so Windows's own needs are named here.
    install_wheels "$windows/Lib/site-packages" --platform win_amd64 colorama tzdata pandas polars
    printf '#!/bin/sh\nWINEDLLOVERRIDES=ucrtbase=n exec wine "%s" "$@"\n' "$windows/python.exe" \
        >"$windows/python"
    chmod +x "$windows/python"
    export PYTHON=$windows/python
}

# nnet and what its tests need, for another platform, into a folder.
install_wheels() {
    "$PYTHON" -m pip install --quiet --disable-pip-version-check --upgrade --only-binary=:all: \
        --target "$@" . hypothesis pypdf pytest pytest-xdist
}
