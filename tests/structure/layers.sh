#!/bin/sh
# Dependencies point one way, as docs/architecture.md draws them.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)

# What each part may include, besides its own headers and the public ones. A part that is not
# listed, such as tools, may include nothing else. "filters" stands for any family.
allowed='
lib/fft        lib/core
lib/device     lib/core lib/fft kernels
lib/cu         kernels
lib/expression lib/core kernels
lib/memory     lib/core lib/device
lib/io         lib/core
lib/geometry   lib/core lib/io
lib/interop    lib/core lib/memory
lib/pipeline   lib/core lib/memory lib/expression
lib/text       lib/core lib/pipeline
lib/plan       lib/core lib/memory lib/pipeline lib/io/transaction.h
lib/mpi        lib/core lib/plan
lib/job        lib/core lib/memory lib/pipeline lib/plan lib/expression lib/device lib/fft lib/cu kernels
lib/body       lib/core lib/memory lib/pipeline lib/job lib/expression lib/device kernels
lib/passes     lib/core lib/memory lib/pipeline lib/plan lib/job lib/body lib/device
lib/streaming  lib/core lib/memory lib/plan lib/job lib/passes
lib/sharing    lib/core lib/memory lib/plan lib/job lib/passes lib/streaming
lib/loop       lib/core lib/memory lib/pipeline lib/job lib/update kernels
lib/transform  lib/core lib/io lib/job
lib/update     lib/core lib/memory lib/pipeline lib/plan lib/job lib/body lib/passes lib/streaming lib/sharing
lib/algorithms lib/core lib/memory lib/job kernels
filters        filters kernels
python         lib/interop/dlpack_abi.h
'

# Prints "PART OTHER_PART FILE HEADER" for each inclusion across parts below the current folder.
crossings() {
    find lib filters kernels tools python docs -type f \
        \( -name '*.[ch]' -o -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh' \) | awk '
        function part_of(path, names) {
            if (split(path, names, "/") > 2 && names[1] ~ /^(lib|filters)$/)
                return names[1] "/" names[2]
            return names[1]
        }
        function resolve(file, name, folders, count, i, path) {
            sub("[^/]*$", "", file)
            count = split(file ":lib/include/:lib/::filters/:kernels/", folders, ":")
            for (i = 1; i <= count; i++) {
                path = folders[i] name
                while (sub("[^/.]+/[.][.]/", "", path))
                    continue
                if (path in files)
                    return path
            }
            return ""
        }
        { files[$0] }
        END {
            for (file in files) {
                while ((getline line <file) > 0) {
                    if (line !~ /^# *include/ || split(line, words, /[<">]/) < 2)
                        continue
                    header = resolve(file, words[2])
                    if (header != "" && part_of(header) != part_of(file))
                        print part_of(file), part_of(header), file, header
                }
                close(file)
            }
        }'
}

forbidden_inclusions() {
    { echo "$allowed" && echo END && crossings; } | awk '
        $0 == "END" { has_table = 1; next }
        !has_table { for (i = 2; i <= NF; i++) may[$1, $i]; next }
        { sub("^filters/.*", "filters", $1); sub("^filters/.*", "filters", $2) }
        $2 != "lib/include" && !(($1, $2) in may) && !(($1, $4) in may) { print $3, "includes", $4 }'
}

order_parts() {
    crossings | cut -d ' ' -f 1,2 | tsort
}

no_part_includes_what_it_may_not() {
    cd "$root"
    [ -z "$(forbidden_inclusions)" ]
}

no_parts_include_each_other() {
    cd "$root"
    order_parts
}

# All else must go through core/lock.h. The last two files start afresh in a child.
every_lock_is_safe_from_forks() {
    cd "$root"
    grep -rlE 'pthread_(mutex|rwlock|spin)_[a-z]*lock\(|\<dl(open|close)\(' lib filters \
        --include='*.c' | sort >"$scratch/found"
    printf '%s\n' lib/core/lock.c lib/core/threads.c lib/mpi/temporary_files.c | diff - "$scratch/found"
}

faults_are_noticed() {
    mkdir -p lib/core lib/job filters/a filters/b kernels tools python docs
    echo '#include "job/job.h"' >lib/core/low.h
    echo '#include <core/low.h>' >lib/job/job.h
    echo '#include "lib/job/job.h"' >filters/a/private.c
    echo '#include "../lib/core/low.h"' >tools/private.c
    forbidden_inclusions | sort >found
    printf '%s includes %s\n' filters/a/private.c lib/job/job.h lib/core/low.h lib/job/job.h \
        tools/private.c lib/core/low.h | diff - found

    rm lib/core/low.h
    echo '#include "b/b.h"' >filters/a/a.h
    : >filters/b/b.h
    order_parts
    echo '#include "a/a.h"' >filters/b/b.h
    if order_parts; then false; fi
}

run_test no_part_includes_what_it_may_not
run_test no_parts_include_each_other
run_test every_lock_is_safe_from_forks
run_test faults_are_noticed
end_tests
