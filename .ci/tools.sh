# Sourced by .ci/run. Installs the programs that the package, AWS and browser tests need, where they are missing.

runs() { "$@" >/dev/null 2>&1; }

# Each program gets an environment of its own, so that one's Python packages never hold back another's.
from_conda_forge() {
  local program=$1 prefix=$PWD/.tools/$1
  shift
  runs "$program" --help && return
  if ! runs "$prefix/bin/$program" --help; then
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
  fi
  mkdir -p .tools/bin
  ln -sf "$prefix/bin/$program" .tools/bin/
}

from_debian() {
  runs "$1" --version && return
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$1"
}

export PATH="$PWD/.tools/bin:$PATH"
# moto's CloudFormation reads templates with cfn-lint and PyYAML.
from_conda_forge moto_server python=3.12 'moto>=5.1.22' cfn-lint docker-py
from_conda_forge cfn-lint python=3.12 cfn-lint
from_debian git
from_debian chromium
