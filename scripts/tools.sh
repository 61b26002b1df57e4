# shellcheck shell=bash
# Finds or installs what the other scripts need, at the versions below. Sourced from the project's root.
# A prebuilt program is taken where one can be had: from conda-forge, or from its makers' releases.

rust_version=1.96.0
trunk_version=0.21.14
binaryen_version=121
node_version=22
shellcheck_version=0.11.0
actionlint_version=1.7.12
# The program must match the library exactly.
wasm_bindgen_version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)

tools=${NDRANGE_TOOLS:-$PWD/.tools}
releases=${NDRANGE_RELEASES:-https://github.com}
export PATH="$tools/bin:$tools/rust/bin:$tools/build/bin:$tools/binaryen/bin:$tools/node/bin:$tools/lint/bin:$tools/workflows/bin:$PATH"
export TRUNK_SKIP_VERSION_CHECK=true

have() { command -v "$1" >/dev/null; }

# have_version PROGRAM VERSION
have_version() {
  hash -r
  [ "$("$1" --version 2>/dev/null)" = "$1 $2" ]
}

say() { printf '==> %s\n' "$*" >&2; }

give_up() {
  printf 'Cannot install %s. %s\n' "$1" "$2" >&2
  exit 1
}

# from_conda FOLDER PACKAGE...
from_conda() {
  have micromamba || return 1
  say "Installing ${*:2} into $tools/$1"
  micromamba create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "${@:2}" && hash -r
}

# It leaves the default toolchain as it is.
from_rustup() {
  have rustup && rustup toolchain install "$rust_version" --no-self-update --profile minimal --target wasm32-unknown-unknown &&
    export RUSTUP_TOOLCHAIN=$rust_version
}

# Prints the Rust target whose prebuilt programs run on this machine.
release_target() {
  local processor
  processor=$(uname -m)
  case $(uname -s) in
    Linux) echo "$processor-unknown-linux-musl" ;;
    Darwin) echo "${processor/arm64/aarch64}-apple-darwin" ;;
  esac
}

# from_release PROGRAM REPOSITORY TAG ARCHIVE
from_release() {
  local staging
  staging=$(mktemp -d)
  say "Downloading $4 from $2"
  mkdir -p "$tools/bin"
  curl --fail --silent --show-error --location --connect-timeout 10 --output "$staging/$4" "$releases/$2/releases/download/$3/$4" &&
    tar -xzf "$staging/$4" -C "$staging" &&
    install "$(find "$staging" -type f -name "$1")" "$tools/bin/$1"
  local outcome=$?
  rm -rf "$staging"
  hash -r
  return "$outcome"
}

# from_crates CRATE VERSION [OPTION...]
from_crates() {
  say "Compiling $1 $2 into $tools, which takes a few minutes"
  # The default features add TLS, which takes long to compile and which the build does not use.
  CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 \
    env -u CARGO_TARGET_DIR cargo install --force --no-default-features --root "$tools" "$1" --version "$2" "${@:3}" && hash -r
}

# from_debian PACKAGE...
from_debian() {
  local as_root=()
  have apt-get || return 1
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  say "Installing system packages: $*"
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@"
}

rust_has_wasm() {
  have cargo && [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown 2>/dev/null)" ]
}

need_trunk() {
  have_version trunk "$trunk_version" ||
    { from_conda build "trunk=$trunk_version" && have_version trunk "$trunk_version"; } ||
    { from_release trunk trunk-rs/trunk "v$trunk_version" "trunk-$(release_target).tar.gz" && have_version trunk "$trunk_version"; } ||
    from_crates trunk "$trunk_version" --locked ||
    give_up "Trunk $trunk_version" "See its installation guide, or install micromamba."
}

need_wasm_bindgen() {
  local version=$wasm_bindgen_version
  have_version wasm-bindgen "$version" ||
    { from_release wasm-bindgen wasm-bindgen/wasm-bindgen "$version" "wasm-bindgen-$version-$(release_target).tar.gz" && have_version wasm-bindgen "$version"; } ||
    from_crates wasm-bindgen-cli "$version" --bin wasm-bindgen ||
    give_up "wasm-bindgen $version" "Check that cargo can reach its registry."
}

need_build_tools() {
  rust_has_wasm ||
    from_conda rust "rust=$rust_version" "rust-std-wasm32-unknown-unknown=$rust_version" ||
    from_rustup ||
    give_up "Rust for wasm32" "Install rustup or micromamba, then run this again."
  have cc || from_debian gcc libc6-dev || give_up "a C linker" "Install your system's C compiler."
  need_trunk
  need_wasm_bindgen
  # Only a release build needs it, and Trunk downloads it from GitHub if it is missing.
  have wasm-opt || from_conda binaryen "binaryen=$binaryen_version" || true

  node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null || from_conda node "nodejs=$node_version" ||
    give_up "Node.js 20 or newer" "Install it, or micromamba."
  if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
    say "Installing the npm packages into node_modules"
    npm ci --loglevel=error || give_up "the npm packages" "Check that npm can reach its registry."
  fi
}

need_actionlint() {
  local system processor
  system=$(uname -s | tr '[:upper:]' '[:lower:]')
  processor=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  have actionlint || from_conda workflows "actionlint=$actionlint_version" ||
    from_release actionlint rhysd/actionlint "v$actionlint_version" "actionlint_${actionlint_version}_${system}_$processor.tar.gz" ||
    give_up actionlint "Install it, or micromamba."
}

need_test_tools() {
  { cargo clippy --version && cargo fmt --version; } >/dev/null 2>&1 ||
    { have rustup && rustup component add clippy rustfmt; } ||
    give_up "clippy and rustfmt" "Add them to your Rust installation."
  have shellcheck || from_conda lint "shellcheck=$shellcheck_version" || from_debian shellcheck ||
    give_up ShellCheck "Install it with your package manager."
  need_actionlint

  # Browsers and drivers belong to the system, so they cannot go into the project's folder.
  local missing=()
  have "${CHROMIUM:-chromium}" || missing+=(chromium)
  have "${CHROMIUM:-chromium-headless-shell}" || missing+=(chromium-headless-shell)
  have "${FIREFOX:-firefox-esr}" || missing+=(firefox-esr)
  compgen -G '/usr/share/vulkan/icd.d/lvp_icd*' >/dev/null || missing+=(mesa-vulkan-drivers libvulkan1)
  [ -e /etc/OpenCL/vendors/pocl.icd ] || missing+=(pocl-opencl-icd)
  have oclgrind-kernel || missing+=(oclgrind)
  /usr/bin/python3 -c 'import numpy' 2>/dev/null || missing+=(python3-numpy)
  echo '#include <CL/cl.h>' | cc -E - >/dev/null 2>&1 || missing+=(ocl-icd-opencl-dev)
  [ ${#missing[@]} = 0 ] || from_debian "${missing[@]}" ||
    give_up "${missing[*]}" "Those are Debian's names; install your system's. CHROMIUM and FIREFOX name the browsers."
}
