# shellcheck shell=bash
# Finds or installs what the other scripts need. Sourced from the project's root.

tools=${NDRANGE_TOOLS:-$PWD/.tools}
export PATH="$tools/rust/bin:$tools/build/bin:$tools/cargo/bin:$tools/node/bin:$tools/lint/bin:$tools/workflows/bin:$PATH"
export TRUNK_SKIP_VERSION_CHECK=true
rust_version=1.96.0

have() { command -v "$1" >/dev/null; }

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

# from_crates CRATE [OPTION...]
from_crates() {
  say "Building $1 into $tools/cargo, which takes a few minutes"
  CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install --force --root "$tools/cargo" "$@" && hash -r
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

need_build_tools() {
  rust_has_wasm ||
    from_conda rust "rust=$rust_version" "rust-std-wasm32-unknown-unknown=$rust_version" ||
    { have rustup && rustup target add wasm32-unknown-unknown; } ||
    give_up "Rust for wasm32" "Install rustup or micromamba, then run this again."
  have cc || from_debian gcc libc6-dev || give_up "a C linker" "Install your system's C compiler."

  # Without conda-forge, Trunk downloads wasm-opt by itself.
  { have trunk && have wasm-opt; } || from_conda build trunk=0.21 binaryen ||
    have trunk || from_crates trunk --locked ||
    give_up Trunk "See its installation guide, or install micromamba."

  local wanted
  wanted=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $wanted" ] ||
    from_crates wasm-bindgen-cli --version "$wanted" --bin wasm-bindgen ||
    give_up "wasm-bindgen $wanted" "Check that cargo can reach its registry."

  node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null || from_conda node nodejs=22 ||
    give_up "Node.js 20 or newer" "Install it, or micromamba."
  if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
    say "Installing the npm packages into node_modules"
    npm ci --loglevel=error || give_up "the npm packages" "Check that npm can reach its registry."
  fi
}

need_test_tools() {
  { cargo clippy --version && cargo fmt --version; } >/dev/null 2>&1 ||
    { have rustup && rustup component add clippy rustfmt; } ||
    give_up "clippy and rustfmt" "Add them to your Rust installation."
  have shellcheck || from_conda lint shellcheck || from_debian shellcheck ||
    give_up ShellCheck "Install it with your package manager."
  have actionlint || from_conda workflows actionlint || give_up actionlint "Install it, or micromamba."

  # Browsers and drivers belong to the system, so they cannot go into the project's folder.
  local missing=()
  have "${CHROMIUM:-chromium}" || missing+=(chromium)
  have "${FIREFOX:-firefox-esr}" || missing+=(firefox-esr)
  compgen -G '/usr/share/vulkan/icd.d/lvp_icd*' >/dev/null || missing+=(mesa-vulkan-drivers libvulkan1)
  [ -e /etc/OpenCL/vendors/pocl.icd ] || missing+=(pocl-opencl-icd)
  have oclgrind-kernel || missing+=(oclgrind)
  echo '#include <CL/cl.h>' | cc -E - >/dev/null 2>&1 || missing+=(ocl-icd-opencl-dev)
  [ ${#missing[@]} = 0 ] || from_debian "${missing[@]}" ||
    give_up "${missing[*]}" "Those are Debian's names; install your system's. CHROMIUM and FIREFOX name the browsers."
}
