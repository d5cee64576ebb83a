#include "core/machine.h"
#include "support/runner.h"

#include <sys/stat.h>

static void make_folder(const char *name)
{
    ck_assert(mkdir(test_path(name), 0700) == 0);
}

static int64_t limit_of(const char *membership)
{
    put_text("membership", membership);
    return machine_group_limit(test_path("membership"), test_path("."));
}

START_TEST(a_batch_job_is_limited_by_an_ancestor)
{
    make_folder("job");
    make_folder("job/step");
    put_text("job/step/memory.max", "max\n");
    ck_assert_int_eq(limit_of("0::/job/step\n"), INT64_MAX);
    put_text("job/memory.max", "8589934592\n");
    ck_assert_int_eq(limit_of("0::/job/step\n"), 8589934592);
    put_text("job/step/memory.max", "4096\n");
    ck_assert_int_eq(limit_of("0::/job/step\n"), 4096);
    ck_assert_int_eq(limit_of("0::/\n"), INT64_MAX);
}
END_TEST

START_TEST(a_container_sees_its_group_as_the_root)
{
    make_folder("memory");
    put_text("memory/memory.limit_in_bytes", "1073741824\n");
    ck_assert_int_eq(limit_of("5:cpu:/other\n4:memory:/docker/1f\n0::/\n"), 1073741824);
    put_text("memory.max", "65536\n");
    ck_assert_int_eq(limit_of("0::/\n"), 65536);
}
END_TEST

START_TEST(there_may_be_no_groups)
{
    ck_assert_int_eq(machine_group_limit(test_path("missing"), test_path(".")), INT64_MAX);
    ck_assert_int_eq(limit_of(""), INT64_MAX);
}
END_TEST

TESTS(machine)
{
    ADD(a_batch_job_is_limited_by_an_ancestor);
    ADD(a_container_sees_its_group_as_the_root);
    ADD(there_may_be_no_groups);
}
