#include "support/images.h"
#include "tools/program.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Goes on for hours. */
#define ENDLESS                                                                                    \
    "run --device cpu --repeat 1000000 constant size=2,2,2 ! write s%d.mha , "                     \
    "draw_shepp_logan size=96,96,96 ! write out.mha"

static void write_inputs(void)
{
    write_row("a.mha", VXG_F32, 4, (float[]){1, 2, 3, 4});
    write_row("b.mha", VXG_F32, 4, (float[]){2, 4, 3, 4});
}

/* The value of `key` in the given run of stats.json, or NaN if there is no such run. */
static double statistic(int run, const char *key)
{
    const char *at = read_text("stats.json");
    for (int i = 0; i <= run && at; i++)
        at = strstr(at + 1, "{\"ms\"");
    if (!at)
        return NAN;
    assert_holds(at, key);
    return strtod(strchr(strstr(at, key), ':') + 1, NULL);
}

START_TEST(a_refused_dimension_comes_with_those_that_fit)
{
    assert_holds(voxgraft(1, "run constant size=2,2,2,2 ! join_series"),
                 "dimension 4, and must have 1 or 2 or 3");
}
END_TEST

START_TEST(a_value_may_start_like_an_option)
{
    assert_holds(voxgraft(0, "run constant 2.5 size=1 ! expression '-floor(a)' ! minimum_maximum"),
                 "-2,");
}
END_TEST

START_TEST(prints_and_saves_tables)
{
    static const char json[] = "{\"label\": [5, 18446744073709551615], \"count\": [2, 1], "
                               "\"volume\": [2, 1], \"centroid_x\": [1.5, 0], "
                               "\"box_index_x\": [1, 0], \"box_size_x\": [2, 1]}\n";
    static const char csv[] = "label,count,volume,centroid_x,box_index_x,box_size_x\n"
                              "5,2,2,1.5,1,2\n18446744073709551615,1,1,0,0,1\n";
    const char *chain = "--device cpu read a.mha ! label_statistics";
    write_row("a.mha", VXG_U64, 3, (uint64_t[]){UINT64_MAX, 5, 5});
    ck_assert_str_eq(voxgraft(0, "run %s", chain), json);
    ck_assert_str_eq(voxgraft(0, "run --table - %s", chain), csv);
    ck_assert_str_eq(voxgraft(0, "run --table t.csv %s", chain), "");
    ck_assert_str_eq(read_text("t.csv"), csv);
    ck_assert_str_eq(voxgraft(0, "run --table t.json %s", chain), "");
    ck_assert_str_eq(read_text("t.json"), json);
    assert_holds(voxgraft(2, "run --table t.xls %s", chain), ".csv or .json");
    assert_holds(voxgraft(2, "run --table t.csv read a.mha"), "makes a table");
    assert_holds(voxgraft(1, "run --table no/t.csv %s", chain), "no/t.csv");
}
END_TEST

START_TEST(a_table_that_cannot_be_written_costs_nothing)
{
    write_row("a.mha", VXG_U8, 2, "ab");
    voxgraft(1, "run --table no/t.csv read a.mha name=a ! histogram , @a ! write b.mha");
    ck_assert(access(test_path("b.mha"), F_OK) != 0);

    put_text("t.csv", "earlier");
    struct rlimit usual;
    ck_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    ck_assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 16, usual.rlim_max}) == 0);
    pid_t program =
        program_start("run --device cpu --table t.csv read a.mha ! histogram bins=50000");
    ck_assert(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    ck_assert_int_eq(program_wait(program), 1);
    assert_holds(read_text("err"), "cannot write 't.csv'");
    ck_assert_str_eq(read_text("t.csv"), "earlier");
}
END_TEST

/* Each fails after the update, which has made a.mha, p.mha and a table. */
static const char *const late_failures[][2] = {
    {">/dev/full", "standard output"},
    {">&-", "standard output"},
    {"--stats /dev/full", "/dev/full"},
    {"--stats t.csv", "written twice"},
};

START_TEST(a_run_that_fails_late_replaces_nothing)
{
    write_inputs();
    put_text("t.csv", "earlier");
    put_text("p.mha", "earlier");
    assert_holds(voxgraft(1,
                          "run --device cpu --table t.csv read a.mha name=a ! add 1 ! write a.mha "
                          ", @a ! preview p.mha , @a ! histogram , @a ! statistics %s",
                          late_failures[_i][0]),
                 late_failures[_i][1]);
    ck_assert_str_eq(read_text("t.csv"), "earlier");
    ck_assert_str_eq(read_text("p.mha"), "earlier");
    assert_holds(voxgraft(0, "info --json a.mha"), "\"minimum\": 1,");
}
END_TEST

START_TEST(a_reader_that_has_gone_fails_the_run_cleanly)
{
    int ends[2];
    ck_assert(pipe(ends) == 0 && dup2(ends[1], 9) == 9 && close(ends[0]) == 0);
    assert_holds(voxgraft(1, "run --device cpu --explain constant size=2,2,2 ! write s%%d.mha >&9"),
                 strerror(EPIPE));
    ck_assert(chdir(test_path("")) == 0 && system("test \"$(ls -A | xargs)\" = 'err out'") == 0);
}
END_TEST

START_TEST(a_report_to_a_descriptor_keeps_what_its_file_has)
{
    put_text("log", "earlier\n");
    voxgraft(0, "run --device cpu --stats /dev/fd/3 constant size=2,2 3>>log");
    assert_holds(read_text("log"), "earlier\n{\"runs\"");
    voxgraft(0, "simulatedgeometry -n 2 -o /dev/stdout >>log");
    assert_holds(read_text("log"), "}\n<?xml");
}
END_TEST

START_TEST(writes_the_result)
{
    write_inputs();
    ck_assert_str_eq(voxgraft(0,
                              "run --device %s read a.mha name=a , read b.mha ! subtract in1=@a "
                              "! shift_scale -10 ! write out.mha --threads=1",
                              test_device()),
                     "");
    assert_holds(voxgraft(0, "info --json out.mha"), "\"minimum\": -10, \"maximum\": -8,");
}
END_TEST

START_TEST(prints_each_measurement_once)
{
    write_inputs();
    const char *out = voxgraft(0,
                               "run --device %s --repeat 3 read a.mha name=a ! compare in1=@a , "
                               "read b.mha ! compare in1=@a",
                               test_device());
    const char *expected =
        "{\"rmse\": 0, \"mean_absolute\": 0, \"maximum_absolute\": 0, \"psnr\": 1e999}\n"
        "{\"rmse\": 1.118033988749895, \"mean_absolute\": 0.75, \"maximum_absolute\": 2, "
        "\"psnr\": ";
    ck_assert_msg(strncmp(out, expected, strlen(expected)) == 0, "%s", out);
    ck_assert_str_eq(strchr(out + strlen(expected), '}'), "}\n");
}
END_TEST

START_TEST(repeats_without_allocating_or_transferring)
{
    write_inputs();
    voxgraft(0, "run --device %s --repeat 3 --stats stats.json read a.mha ! shift_scale 1",
             test_device());
    ck_assert(statistic(0, "device_allocations") > 0 && statistic(0, "uploads") == 1);
    for (int run = 1; run < 3; run++) {
        ck_assert(statistic(run, "ms") > 0 && statistic(run, "peak_device_bytes") > 0);
        ck_assert_double_eq(statistic(run, "launches"), 1);
        ck_assert_double_eq(statistic(run, "device_allocations"), 0);
        ck_assert_double_eq(statistic(run, "uploads") + statistic(run, "downloads"), 0);
    }
    ck_assert(isnan(statistic(3, "ms")));

    char placement[64];
    snprintf(placement, sizeof placement, "{\"name\": \"shift_scale\", \"device\": \"%s\"}",
             test_device());
    assert_holds(read_text("stats.json"), placement);
}
END_TEST

START_TEST(from_host_transfers_in_every_run)
{
    write_inputs();
    voxgraft(0,
             "run --device %s --repeat 3 --from-host --stats stats.json read a.mha ! shift_scale 1",
             test_device());
    for (int run = 0; run < 3; run++) {
        ck_assert_double_eq(statistic(run, "uploads"), 1);
        ck_assert_double_eq(statistic(run, "downloads"), 1);
    }
    ck_assert_double_eq(statistic(2, "device_allocations"), 0);
}
END_TEST

START_TEST(statistics_can_follow_the_measurements)
{
    write_inputs();
    assert_holds(voxgraft(0, "run --device cpu --stats %s read a.mha name=a ! compare in1=@a",
                          _i ? "-" : "/dev/stdout"),
                 "1e999}\n{\"runs\": [");
}
END_TEST

START_TEST(may_write_over_its_input)
{
    write_inputs();
    voxgraft(0, "run --device cpu --repeat %d read a.mha ! shift_scale 1 ! write a.mha", 1 + _i);
    assert_holds(voxgraft(0, "info --json a.mha"), "\"minimum\": 2, \"maximum\": 5,");
}
END_TEST

START_TEST(limits_show_in_the_plan_and_the_statistics)
{
    bool on_host = strcmp(test_device(), "cpu") == 0;
    voxgraft(0, "run --device cpu draw_shepp_logan size=64 ! write a.mha");
    const char *plan = voxgraft(0,
                                "run --device %s %s=0.25MiB --explain --stats stats.json read "
                                "a.mha ! shift_scale 1 ! write b.mha",
                                test_device(), on_host ? "--memory" : "--device-memory");
    assert_holds(plan, " along axis 2");
    double peak = statistic(0, on_host ? "peak_host_bytes" : "peak_device_bytes");
    ck_assert(peak > 0 && peak <= 1 << 18);
    assert_holds(voxgraft(0, "run --device cpu read a.mha ! shift_scale 1 name=a , read b.mha ! "
                             "compare in1=@a"),
                 "\"maximum_absolute\": 0,");
}
END_TEST

START_TEST(fusion_can_be_turned_off)
{
    write_inputs();
    const char *rest = "--stats stats.json read a.mha ! shift_scale 1 ! shift_scale 2";
    voxgraft(0, "run --device %s %s", test_device(), rest);
    ck_assert_double_eq(statistic(0, "launches"), 1);
    voxgraft(0, "run --device %s --no-fusion %s", test_device(), rest);
    ck_assert_double_eq(statistic(0, "launches"), 2);
}
END_TEST

START_TEST(explains_on_the_default_device)
{
    write_inputs();
    setenv("VOXGRAFT_DEVICE", test_device(), 1);
    const char *plan = voxgraft(0, "run --explain read a.mha ! shift_scale 1");
    assert_holds(plan, "shift_scale");
    ck_assert_ptr_eq(strstr(plan, test_device()), plan + strlen("device "));
}
END_TEST

START_TEST(takes_a_pipeline_from_a_file)
{
    write_inputs();
    put_text("job.txt", u8"\ufeff# a comment\r\nread a.mha\r\n! write 'a copy.mha'\r\n");
    voxgraft(0, "run --device cpu -f job.txt");
    ck_assert_int_eq(remove(test_path("a copy.mha")), 0);
    voxgraft(0, "run --device cpu -f - <job.txt");
    assert_holds(voxgraft(0, "info 'a copy.mha'"), "f32");

    put_text("job.txt", "read a.mha\n! csat f32");
    assert_holds(voxgraft(2, "run --device cpu -f job.txt"), "job.txt: line 2, column 3");

    put_text("job.txt", repeated(repeated("#", 1023, "\n"), 16 << 10, "constant"));
    assert_holds(voxgraft(2, "run --device cpu -f - <job.txt"), "limit of 16 MiB");
}
END_TEST

static const struct {
    int status;
    const char *arguments, *message;
} refusals[] = {
    {2, "", "needs a pipeline"},
    {2, "--fast read a.mha", "no option --fast"},
    {2, "-x read a.mha", "no option -x"},
    {2, "read a.mha --repeat", "--repeat needs a value"},
    {2, "--repeat 0 read a.mha", "not '0'"},
    {2, "--repeat 99999999999999999999 read a.mha", "--repeat takes a whole number"},
    {2, "--threads 2x read a.mha", "not '2x'"},
    {2, "--memory 64X read a.mha", "takes a size such as 64M or 1.5G, not '64X'"},
    {2, "--device-memory -1 read a.mha", "takes a size"},
    {2, "--memory 1e30 read a.mha", "takes a size"},
    {1, "--device cpu --memory 1K constant size=64,64", "needs 16384 bytes at once, and 1024"},
    {2, "--explain=yes read a.mha", "takes no value"},
    {2, "--device abacus read a.mha", "abacus"},
    {2, "read a.mha ! discrete_gaussian variance=-1", "variance"},
    {2, "-f /dev/null", "no filters"},
    {2, "-f a.mha", "UTF-8"},
    {2, "-f a.mha read a.mha", "a word too many"},
    {1, "-f absent.txt", "absent.txt"},
    {1, "-f .", "cannot read"},
    {1, "--device cuda:99 read a.mha", "voxgraft: "},
    {1, "read absent.mha", "absent.mha"},
    {1, "-- read --repeat.mha", "--repeat.mha"},
    {1, "--stats absent/stats.json read a.mha", "absent/stats.json"},
    {1, "--stats /dev/full read a.mha", "/dev/full"},
};

START_TEST(a_refusal_has_its_status_and_cause)
{
    write_inputs();
    assert_holds(voxgraft(refusals[_i].status, "run --device cpu %s", refusals[_i].arguments),
                 refusals[_i].message);
}
END_TEST

/* The temporary folder of numbered files shows that the run has begun. */
START_TEST(a_signal_cancels_and_leaves_the_earlier_file)
{
    put_text("out.mha", "earlier");
    pid_t program = program_start(ENDLESS);
    const char *temporary = test_path(".voxgraft-*");
    glob_t found;
    while (glob(temporary, 0, NULL, &found) != 0) {
        ck_assert_msg(waitpid(program, NULL, WNOHANG) == 0, "%s", read_text("err"));
        usleep(100);
    }
    globfree(&found);
    kill(program, _i ? SIGTERM : SIGINT);
    ck_assert_int_eq(program_wait(program), 1);
    assert_holds(read_text("err"), "cancelled");
    ck_assert_str_eq(read_text("out.mha"), "earlier");
    ck_assert_int_eq(glob(temporary, 0, NULL, &found), GLOB_NOMATCH);
}
END_TEST

START_TEST(shows_progress_on_a_terminal)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    char arguments[256], shown[256] = "";
    snprintf(arguments, sizeof arguments, "%s 2>%s", ENDLESS, ptsname(terminal));
    pid_t program = program_start(arguments);
    ssize_t length = read(terminal, shown, sizeof shown - 1);
    kill(program, SIGINT);
    ck_assert_int_eq(program_wait(program), 1);
    ck_assert_int_gt(length, 0);
    assert_holds(shown, "....   0%");
    close(terminal);
}
END_TEST

TESTS(run)
{
    ADD_FOR_DEVICES(writes_the_result);
    ADD_FOR_DEVICES(prints_each_measurement_once);
    ADD_ON("sim cuda", repeats_without_allocating_or_transferring, 1);
    ADD_ON("sim cuda", from_host_transfers_in_every_run, 1);
    ADD_LOOP(statistics_can_follow_the_measurements, 2);
    ADD(a_refused_dimension_comes_with_those_that_fit);
    ADD(prints_and_saves_tables);
    ADD(a_table_that_cannot_be_written_costs_nothing);
    ADD_LOOP(a_run_that_fails_late_replaces_nothing, COUNT(late_failures));
    ADD(a_reader_that_has_gone_fails_the_run_cleanly);
    ADD(a_report_to_a_descriptor_keeps_what_its_file_has);
    ADD(a_value_may_start_like_an_option);
    ADD_LOOP(may_write_over_its_input, 2);
    ADD_FOR_DEVICES(limits_show_in_the_plan_and_the_statistics);
    ADD_ON("sim cuda", fusion_can_be_turned_off, 1);
    ADD_FOR_DEVICES(explains_on_the_default_device);
    ADD(takes_a_pipeline_from_a_file);
    ADD_LOOP(a_refusal_has_its_status_and_cause, COUNT(refusals));
    ADD_LOOP(a_signal_cancels_and_leaves_the_earlier_file, 2);
    ADD(shows_progress_on_a_terminal);
}
