#!/bin/sh
# Runs the project's scripts and rules for building on small projects, so that nothing is compiled
# or installed.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
project=$(cd "$(dirname "$0")/../.." && pwd)

# Its packages are files named after their groups, and its `make check` says what configure found.
make_project_with_quickstart() {
    mkdir -p build-aux build/docs/examples build/venv/bin
    cp "$project/quickstart" .
    # shellcheck disable=SC2016 # the script expands it
    printf '#!/bin/sh\nfor group in $1; do touch "has-$group"; done\n' >build-aux/install-packages
    printf '#!/bin/sh\necho "$*" >pip-arguments\n' >build/venv/bin/python
    echo '#!/bin/sh' | tee build/docs/examples/demo >build/venv/bin/pip
    chmod +x build-aux/* build/docs/examples/demo build/venv/bin/*
    cat >configure.ac <<'END'
AC_INIT([small], [1])
AC_SUBST([OPTION], [$with_option])
AC_SUBST([PACKAGES], [$(cd "$srcdir" && echo has-*)])
AC_ARG_WITH([option])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
    printf 'all:\ncheck:\n\techo "@OPTION@: @PACKAGES@" >found\n' >Makefile.in
    autoconf
}

quickstart_finds_new_packages_and_keeps_the_options() {
    make_project_with_quickstart
    ./quickstart --with-option="it's two words"
    test ! -e has-test
    test ! -e pip-arguments
    ./quickstart check
    grep -x "it's two words: has-autotools has-build has-test" build/found
    grep -e '-r tests/requirements.txt' pip-arguments
}

quickstart_builds_nothing_again_if_nothing_is_new() {
    make_project_with_quickstart
    ./quickstart
    touch -d 2001-01-01 build/Makefile build/config.status
    ./quickstart
    test -z "$(find build/Makefile build/config.status -newermt 2001-01-02)"
}

make_settles_after_a_kernel_is_edited() {
    mkdir -p kernels/family
    ln -s "$project/build-aux" .
    echo 'first' | tee kernels/family/edited.cu >kernels/family/other.cu
    cat >Makefile <<END
srcdir = .
MKDIR_P = mkdir -p
KERNEL_FILES = kernels/family/edited.cu kernels/family/other.cu
all: kernels/family/edited.o kernels/family/other.o
%.o: %.cu.h ; echo \$@ >>compiled; touch \$@
include $project/kernels/Makefile.inc
END
    make
    touch -d '1 minute ago' kernels/family/* kernels/embedded.stamp
    rm compiled
    echo 'second' >kernels/family/edited.cu
    make
    test "$(cat compiled)" = kernels/family/edited.o
    rm compiled
    test -z "$(make 2>&1 | grep embed)"
    test ! -e compiled
}

for name in quickstart_finds_new_packages_and_keeps_the_options \
    quickstart_builds_nothing_again_if_nothing_is_new; do
    if command -v autoconf >/dev/null; then run_test "$name"; else skip_test "$name" "needs Autoconf"; fi
done
run_test make_settles_after_a_kernel_is_edited
end_tests
