/* `voxgraft run --each`. */
#include "support/images.h"
#include "tools/program.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NEGATE "read {} ! shift_scale scale=-1 ! write "

static void put_case(const char *name, int value)
{
    write_row("new.mha", VXG_I16, 2, (int16_t[]){(int16_t)value, (int16_t)value});
    mkdir(test_path("in"), ACCESSPERMS);
    ck_assert(rename(test_path("new.mha"), test_path(name)) == 0);
}

static bool exists(const char *name)
{
    return access(test_path(name), F_OK) == 0;
}

static int value_in(const char *name)
{
    ck_assert_msg(link(test_path(name), test_path("seen.mha")) == 0, "no %s", name);
    int16_t voxels[2];
    vxg_file *file = vxg_file_open(test_path("seen.mha"));
    assert_ok(vxg_file_read(file, 0, 2, voxels));
    vxg_file_close(file);
    unlink(test_path("seen.mha"));
    return voxels[1];
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

START_TEST(gives_each_case_its_file_and_its_line_in_order)
{
    enum { CASES = 20 };
    for (int i = 0; i < CASES; i++)
        put_case(formatted("in/%02d.mha", i), i + 1);
    const char *out = voxgraft(
        0,
        "run --device %s --threads 16 --each 'in/*.mha' --each in/03.mha --stats stats.json "
        "read {} name=a ! statistics , @a ! shift_scale scale=-1 name=b ! statistics , @b ! write "
        "to/deep/{stem}.mha",
        test_device());
    for (int i = 0; i < CASES; i++) {
        const char *start = formatted("{\"case\": \"in/%02d.mha\", \"minimum\": %d, ", i, i + 1);
        ck_assert_msg(strncmp(out, start, strlen(start)) == 0, "%.300s", out);
        ck_assert(strstr(out, formatted("\"mean_2\": %d,", -i - 1)) < strchr(out, '\n'));
        out = strchr(out, '\n') + 1;
        ck_assert_int_eq(value_in(formatted("to/deep/%02d.mha", i)), -i - 1);
    }
    ck_assert_str_eq(out, "");
    ck_assert_int_eq(count_of(read_text("stats.json"), "{\"case\": "), CASES);
    ck_assert_int_gt(count_of(read_text("stats.json"), "\"host_allocations\": 0"), 0);
}

START_TEST(a_bad_case_is_reported_and_the_rest_go_on)
{
    put_case("in/a.mha", 1);
    put_text("in/b.mha", "NDims = 2\n");
    put_case("in/c.mha", 3);
    const char *errors = voxgraft(1, "run --each 'in/*' " NEGATE "{name}");
    assert_holds(errors, "case 'in/b.mha': ");
    assert_holds(errors, "1 of 3 cases failed");
    ck_assert_str_eq(read_text("out"), "{\"case\": \"in/a.mha\"}\n{\"case\": \"in/c.mha\"}\n");
    ck_assert_int_eq(value_in("a.mha") + value_in("c.mha"), -4);
}

START_TEST(names_stay_text)
{
    static const char *const names[] = {"@a",      "a=b",         "name=x", "!",     ",",   "a ! b",
                                        "-f",      "--threads",   "{stem}", "%d",    "5%%", "%03d",
                                        "q\"'\\#", "line\nbreak", "\xe9",   "$(id)", "[x]*"};
    for (int i = 0; i < COUNT(names); i++)
        put_case(formatted("%s.mha", names[i]), i);
    put_text("text", NEGATE "'to {parent}/../to/{stem}.mha'");
    const char *out = voxgraft(0, "run --each '*.mha' %s", _i ? "-f text" : NEGATE "to/{stem}.mha");
    ck_assert_int_eq(count_of(out, "\n"), COUNT(names));
    assert_holds(out, "{\"case\": \"q\\\"'\\\\#.mha\"}");
    assert_holds(out, "{\"case\": \"\xc3\xa9.mha\"}");
    for (int i = 0; i < COUNT(names); i++)
        ck_assert_int_eq(value_in(formatted("to/%s.mha", names[i])), -i);
}

START_TEST(placeholders_take_a_path_apart)
{
    put_case("in/scan.v2.mha", 7);
    voxgraft(0, "run read in/scan.v2.mha ! write in/scan.v2.raw.gz");
    voxgraft(0, "run --each 'in/*.gz' --table {stem}.csv read {} size=2 pixel_type=i16 name=a ! "
                "histogram , "
                "@a ! write {dir}/{parent}-{stem}-{name}-{{x}}.mha");
    ck_assert_int_eq(value_in("in/in-scan.v2-scan.v2.raw.gz-{x}.mha"), 7);
    ck_assert(exists("scan.v2.csv"));
}

START_TEST(an_object_comes_from_each_cases_own_file)
{
    voxgraft(0, "run constant size=4,4 ! write a.mha");
    voxgraft(0, "run constant size=4,4 ! write b.mha");
    put_text("a.tfm", "#Insight Transform File V1.0\nTransform: "
                      "TranslationTransform_double_2_2\nParameters: 1 0\nFixedParameters:\n");
    assert_holds(voxgraft(1, "run --each '?.mha' read {} ! resample transform={stem}.tfm"),
                 "b.tfm");
    ck_assert_str_eq(read_text("out"), "{\"case\": \"a.mha\"}\n");
}

START_TEST(refuses_before_any_work)
{
    static const char *const refusals[][2] = {
        {"--each 'in/*' " NEGATE "to/one.mha", "would both write 'to/one.mha'"},
        {"--each 'in/*' --each 'other/*' " NEGATE "to/{stem}.mha",
         "'in/a.mha' and 'other/a.mha' would both"},
        {"--each 'in/*' " NEGATE "to/{stem}/../one.mha", "would both write"},
        {"--each 'in/*' " NEGATE "links/{stem}.mha", "would both write"},
        {"--each in/a.mha " NEGATE "to/{stem}.hdr , " NEGATE "./to/{stem}.img", "twice"},
        {"--each 'in/*' " NEGATE "to/{stem}%03d.mha", "would pass for"},
        {"--each 'in/*' " NEGATE "in/{stem}1.mha", "which 'in/a1.mha' reads"},
        {"--each 'in/*' --table all.csv read {} ! histogram", "would both write 'all.csv'"},
        {"--each 'in/*' --skip-done " NEGATE "{}", "replaces its own input"},
        {"--each 'in/*' --skip-done read {} ! statistics", "writes none"},
        {"--each 'in/*' " NEGATE "to/{stam}.mha", "unknown placeholder"},
        {"--each 'in/*' read in/a.mha", "needs a placeholder"},
        {"--each 'in/*' read {} ! shift_scale scale={stem}", "scale"},
        {"--each 'in/*' read {} ! no_such_filter", "no_such_filter"},
        {"--each in/* read {}", "in quotes"},
        {"--each 'in/*' --repeat 2 read {}", "--repeat"},
        {"--skip-done read in/a.mha", "needs --each"},
    };
    put_case("in/a.mha", 1);
    put_case("in/a1.mha", 2);
    mkdir(test_path("other"), ACCESSPERMS);
    mkdir(test_path("links"), ACCESSPERMS);
    put_case("other/a.mha", 3);
    ck_assert(symlink("a.mha", test_path("links/a1.mha")) == 0);
    for (int i = 0; i < COUNT(refusals); i++) {
        assert_holds(voxgraft(2, "run %s", refusals[i][0]), refusals[i][1]);
        ck_assert(!exists("to") && !*read_text("out"));
    }
    assert_holds(voxgraft(1, "run --each 'in/*' --each 'none/*' read {}"),
                 "no file matches 'none/*'");
    ck_assert_int_eq(count_of(voxgraft(1, "run --device cuda:999 --each 'in/*' read {}"), "\n"), 1);
    voxgraft(0, "run --each 'in/*' " NEGATE "{}");
    ck_assert_int_eq(value_in("in/a1.mha"), -2);
}

START_TEST(skips_only_what_is_whole_and_up_to_date)
{
    static const char command[] = "run --each 'in/*' --skip-done " NEGATE "to/{stem}.mhd";
    for (int i = 0; i < 4; i++)
        put_case(formatted("in/%d.mha", i), i);
    ck_assert_int_eq(count_of(voxgraft(0, command), "\n"), 4);
    unlink(test_path("to/1.mhd"));
    unlink(test_path("to/2.raw"));
    ck_assert(utimensat(AT_FDCWD, test_path("to/3.mhd"), (struct timespec[2]){{0}}, 0) == 0);
    ck_assert_int_eq(program_wait(program_start(command)), 0);
    assert_holds(read_text("err"), "skipping 1 of 4");
    ck_assert_str_eq(
        read_text("out"),
        "{\"case\": \"in/1.mha\"}\n{\"case\": \"in/2.mha\"}\n{\"case\": \"in/3.mha\"}\n");
    ck_assert_int_eq(program_wait(program_start(command)), 0);
    ck_assert_str_eq(read_text("out"), "");
}

/* The first case is tiny, and the others would take minutes. */
START_TEST(a_signal_keeps_the_cases_that_were_printed)
{
    mkdir(test_path("in"), ACCESSPERMS);
    for (int i = 0; i < 4; i++)
        voxgraft(0, "run constant size=%s ! write in/%d.mha", i ? "512,512" : "2,2", i);
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    pid_t program =
        program_start(formatted("run --device cpu --threads 2 --each 'in/*' read {} ! "
                                "curvature_flow number_of_iterations=20000 ! write to/{name} 2>%s",
                                ptsname(terminal)));
    char shown[256] = "";
    while (!strchr(shown, '%') || !exists("to/0.mha")) {
        if (!strchr(shown, '%'))
            ck_assert_int_gt(read(terminal, shown, sizeof shown - 1), 0);
        ck_assert(waitpid(program, NULL, WNOHANG) == 0);
        usleep(1000);
    }
    kill(program, SIGINT);
    ck_assert_int_eq(program_wait(program), 1);
    ck_assert_str_eq(read_text("out"), "{\"case\": \"in/0.mha\"}\n");
    ck_assert(unlink(test_path("to/0.mha")) == 0 && rmdir(test_path("to")) == 0);
    close(terminal);
}

static long long highest_peak(void)
{
    static const char key[] = "\"peak_host_bytes\": ";
    long long highest = 0;
    for (const char *at = read_text("stats.json"); (at = strstr(at, key)); at++)
        if (atoll(at + strlen(key)) > highest)
            highest = atoll(at + strlen(key));
    return highest;
}

/* A distance map holds more than the guess, so cases that run together may lack memory. */
START_TEST(memory_neither_grows_with_the_cases_nor_passes_the_limit)
{
    enum { CASES = 24 };
    static const char pipeline[] =
        "read {} ! signed_maurer_distance_map ! cast f64 ! recursive_gaussian ! write to/{name}";
    mkdir(test_path("in"), ACCESSPERMS);
    for (int i = 0; i < CASES; i++) {
        vxg_image *mask =
            random_image_between(shape_info(VXG_U8, formatted("32x32x%d", 100 - i)), 1, 0, 1);
        assert_ok(vxg_file_write(test_path(formatted("in/%02d.mha", i)), vxg_image_info(mask),
                                 vxg_image_read(mask, VXG_U8), 0));
    }
    voxgraft(0, "run --device cpu --threads 2 --stats stats.json --each in/00.mha %s", pipeline);
    long long one = highest_peak();
    voxgraft(0, "run --device cpu --threads 2 --stats stats.json --each 'in/*' %s", pipeline);
    ck_assert_int_le(highest_peak(), 3 * one);
    long long limit = one * 5 / 4;
    const char *out = voxgraft(
        0, "run --device cpu --threads 2 --memory %lld --stats stats.json --each 'in/*' %s", limit,
        pipeline);
    ck_assert_int_eq(count_of(out, "\n"), CASES);
    ck_assert_int_le(highest_peak(), limit);
}

START_TEST(a_closed_output_stops_the_run_before_a_file_is_replaced)
{
    put_case("in/a.mha", 1);
    assert_holds(voxgraft(1, "run --each 'in/*' " NEGATE "{} >/dev/full"), "standard output");
    ck_assert_int_eq(value_in("in/a.mha"), 1);
}

START_TEST(a_timeline_names_the_phases)
{
    put_case("in/a.mha", 1);
    ck_assert_int_eq(
        program_wait(program_start(_i ? "run --timeline --each 'in/*' read {} ! abs ! write b.mha"
                                      : "run --timeline read in/a.mha ! abs ! write b.mha")),
        0);
    static const char *const phases[] = {"  read\n", "  abs\n", "  compress and write\n",
                                         "  flush and rename\n"};
    const char *shown = read_text("err");
    for (int i = 0; i < COUNT(phases); i++)
        ck_assert_msg((shown = strstr(shown, phases[i])), "no%s", phases[i]);
}

TESTS(each)
{
    ADD_FOR_DEVICES(gives_each_case_its_file_and_its_line_in_order);
    ADD(a_bad_case_is_reported_and_the_rest_go_on);
    ADD_LOOP(names_stay_text, 2);
    ADD(placeholders_take_a_path_apart);
    ADD(an_object_comes_from_each_cases_own_file);
    ADD(refuses_before_any_work);
    ADD(skips_only_what_is_whole_and_up_to_date);
    ADD(a_signal_keeps_the_cases_that_were_printed);
    ADD(memory_neither_grows_with_the_cases_nor_passes_the_limit);
    ADD(a_closed_output_stops_the_run_before_a_file_is_replaced);
    ADD_LOOP(a_timeline_names_the_phases, 2);
}
