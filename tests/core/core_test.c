#include "core/hash.h"
#include "core/info.h"
#include "core/number.h"
#include "core/region.h"
#include "core/suggestion.h"
#include "core/text.h"
#include "core/text_memo.h"
#include "core/threads.h"
#include "support/runner.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(whole_numbers_of_64_bits_stay_exact)
{
    number value = 0;
    uint64_t unsigned_sample = 0;
    int64_t signed_sample = 0;
    ck_assert_str_eq(number_parse("18446744073709551615,", &value), ",");
    number_store(value, VXG_U64, &unsigned_sample);
    ck_assert_uint_eq(unsigned_sample, UINT64_MAX);
    ck_assert_ptr_nonnull(number_parse("-9007199254740993", &value));
    number_store(value, VXG_I64, &signed_sample);
    ck_assert_int_eq(signed_sample, -9007199254740993);
    ck_assert_str_eq(number_format(value).text, "-9007199254740993");
}
END_TEST

START_TEST(numbers_are_written_briefly_and_read_strictly)
{
    number value = 0;
    ck_assert_str_eq(number_format(0.1).text, "0.1");
    ck_assert_str_eq(number_format(0.1 + 0.2).text, "0.30000000000000004");
    ck_assert_ptr_null(number_parse("", &value));
    ck_assert_ptr_null(number_parse(" 1", &value));
    ck_assert_ptr_null(number_parse("0x10", &value));
    ck_assert_ptr_null(number_parse("-.", &value));
}
END_TEST

START_TEST(stored_numbers_saturate)
{
    int8_t sample = 1;
    number_store(NAN, VXG_I8, &sample);
    ck_assert_int_eq(sample, 0);
    number_store(-1e9, VXG_I8, &sample);
    ck_assert_int_eq(sample, -128);
    number_store(-3.9, VXG_I8, &sample);
    ck_assert_int_eq(sample, -3);
}
END_TEST

START_TEST(impossible_grids_are_refused)
{
    vxg_info info;
    vxg_info huge = VXG_INFO(.type = VXG_U8, .dimension = 2, .size = {INT64_MAX / 2, 4});
    assert_fails(info_accept(&info, &huge), VXG_ERROR_ARGUMENT, "too large");
    vxg_info flat = VXG_INFO(.type = VXG_U8, .dimension = 2, .size = {2, 2}, .spacing = {1, 0});
    assert_fails(info_accept(&info, &flat), VXG_ERROR_ARGUMENT, "spacing 0 of axis 1");
    vxg_info singular = VXG_INFO(.type = VXG_U8, .dimension = 3, .size = {2, 2, 2},
                                 .direction = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
    assert_fails(info_accept(&info, &singular), VXG_ERROR_ARGUMENT, "singular");
    singular.direction[2][2] = 10;
    assert_ok(info_accept(&info, &singular));
}
END_TEST

START_TEST(float32_round_off_is_the_same_grid)
{
    vxg_info a = VXG_INFO(.type = VXG_U8, .dimension = 1, .size = {9}, .origin = {-1434.567});
    assert_ok(info_accept(&a, &a));
    vxg_info b = a;
    b.origin[0] = (float)a.origin[0];
    assert_ok(info_require_same_grid(&a, &b));
    b.origin[0] += 0.001;
    assert_fails(info_require_same_grid(&a, &b), VXG_ERROR_MISMATCH, "origin");
}
END_TEST

START_TEST(slabs_and_parts_of_rows_are_runs)
{
    vxg_region whole = {{0}, {8, 6, 4, 1}};
    ck_assert(region_is_run(&whole, &(vxg_region){{0, 0, 1}, {8, 6, 2, 1}}));
    ck_assert(region_is_run(&whole, &(vxg_region){{2, 3, 1}, {5, 1, 1, 1}}));
    ck_assert(!region_is_run(&whole, &(vxg_region){{0, 1, 1}, {8, 2, 2, 1}}));
}
END_TEST

START_TEST(the_nearest_name_is_suggested)
{
    suggestion best = {.wanted = "gaussian"};
    suggestion_consider(&best, "cast");
    suggestion_consider(&best, "discrete_gaussian");
    suggestion_consider(&best, "median");
    ck_assert_str_eq(best.nearest[0], "discrete_gaussian");

    best = (suggestion){.wanted = "gausian"};
    suggestion_consider(&best, "cast");
    suggestion_consider(&best, "discrete_gaussian");
    ck_assert_str_eq(best.nearest[0], "discrete_gaussian");
}
END_TEST

static bool add_task(void *data, int64_t task, int worker)
{
    *(_Atomic int64_t *)data += worker < 4 ? task : -1;
    return true;
}

static int64_t sum_in_parallel(void)
{
    _Atomic int64_t sum = 0;
    threads_run(4, 1001, add_task, &sum);
    return sum;
}

START_TEST(threads_survive_a_fork)
{
    ck_assert_int_eq(sum_in_parallel(), 500500);
    int status = 1;
    pid_t child = fork();
    if (child == 0)
        _exit(sum_in_parallel() != 500500);
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
}
END_TEST

START_TEST(every_byte_counts_in_a_hash)
{
    char bytes[300] = "";
    hash seen[COUNT(bytes) + 1] = {{0}};
    hash_add(&seen[COUNT(bytes)], bytes, sizeof bytes);
    for (int changed = COUNT(bytes) - 1; changed >= 0; changed--) {
        bytes[changed] = 1;
        hash_add(&seen[changed], bytes, sizeof bytes);
        bytes[changed] = 0;
        for (int other = changed + 1; other < COUNT(seen); other++)
            ck_assert(!hash_equal(seen[changed], seen[other]));
    }
}
END_TEST

START_TEST(a_memo_goes_by_the_text_and_not_its_address)
{
    text_memo memo = {0};
    char string[] = "one";
    hash first = {0}, changed = {0}, elsewhere = {0};
    text_memo_add_to_hash(&memo, &first, string);
    string[2] = 'o';
    text_memo_add_to_hash(&memo, &changed, string);
    text_memo_add_to_hash(&memo, &elsewhere, "one");
    ck_assert(!hash_equal(first, changed));
    ck_assert(hash_equal(first, elsewhere));
    text_memo_free(&memo);
}
END_TEST

TESTS(core)
{
    ADD(whole_numbers_of_64_bits_stay_exact);
    ADD(numbers_are_written_briefly_and_read_strictly);
    ADD(stored_numbers_saturate);
    ADD(impossible_grids_are_refused);
    ADD(float32_round_off_is_the_same_grid);
    ADD(slabs_and_parts_of_rows_are_runs);
    ADD(the_nearest_name_is_suggested);
    ADD(threads_survive_a_fork);
    ADD(every_byte_counts_in_a_hash);
    ADD(a_memo_goes_by_the_text_and_not_its_address);
}
