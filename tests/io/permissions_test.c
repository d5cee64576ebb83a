/* Replacing a file lets nobody read or write who could not before. */
#include "io/fixture.h"

#include "io/path.h"

#include <voxgraft/geometry.h>

#include <endian.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>

enum { USER = 54321, GROUP = 54322, OTHER_USER = 54323 };

static const char ACCESS[] = "system.posix_acl_access";

static const char *const NAMES[] = {
    "a.mha", "a.mhd", "a%d.mha", "a%d.nhdr", "table.txt", "geometry.xml",
#if HAVE_NIFTI
    "a.hdr",
#endif
};

/* The second time there are more slices, and data files of another name. */
static vxg_status write_any(const char *name, bool is_second)
{
    if (strstr(name, ".xml")) {
        vxg_object *geometry = vxg_geometry_type.from_text("orbit:views=2");
        vxg_status status = vxg_geometry_write(test_path(name), geometry);
        vxg_object_unref(geometry);
        return status;
    }
    if (strstr(name, ".txt")) {
        vxg_transaction *files = vxg_transaction_new();
        vxg_status status = vxg_transaction_add_bytes(files, test_path(name), "text", 4);
        status = status == VXG_OK ? vxg_transaction_commit(files) : status;
        vxg_transaction_free(files);
        return status;
    }
    picture image = flat_picture(1);
    image.info.size[2] -= !is_second;
    return vxg_file_write(test_path(name), &image.info, image.voxels,
                          is_second && !strstr(name, ".hdr") ? VXG_WRITE_COMPRESSED : 0);
}

static void for_each_file(void (*visit)(const char *path))
{
    path_list paths = {0};
    assert_ok(path_list_folder(&paths, test_path("")));
    ck_assert_int_gt(paths.count, 0);
    for (int i = 0; i < paths.count; i++)
        visit(paths.items[i]);
    path_list_free(&paths);
}

static struct stat facts_of(const char *path)
{
    struct stat facts;
    ck_assert(stat(path, &facts) == 0);
    return facts;
}

static void make_private(const char *path)
{
    ck_assert_int_eq(facts_of(path).st_mode & 0777, 0644);
    ck_assert(chmod(path, 0600) == 0);
}

static void assert_private(const char *path)
{
    ck_assert_msg((facts_of(path).st_mode & 0077) == 0, "others can reach %s", path);
}

START_TEST(private_files_stay_private)
{
    umask(022);
    assert_ok(write_any(NAMES[_i], false));
    for_each_file(make_private);
    assert_ok(write_any(NAMES[_i], true));
    for_each_file(assert_private);
}

START_TEST(a_shared_temporary_file_is_private_too)
{
    umask(022);
    assert_ok(write_any(NAMES[_i], false));
    for_each_file(make_private);
    picture image = flat_picture(1);
    for (unsigned flags = 0; flags <= VXG_WRITE_COMPRESSED; flags++) {
        vxg_writer *writer = vxg_writer_new(test_path(NAMES[_i]), &image.info, flags, NULL);
        ck_assert(vxg_writer_share(writer));
        for_each_file(assert_private);
        vxg_writer_free(writer);
    }
}

static void give_away(const char *path)
{
    ck_assert(chown(path, USER, GROUP) == 0 && chmod(path, 0660) == 0);
}

static void assert_given_away(const char *path)
{
    struct stat facts = facts_of(path);
    ck_assert(facts.st_uid == USER && facts.st_gid == GROUP && (facts.st_mode & 0777) == 0660);
}

START_TEST(owner_and_group_stay)
{
    assert_ok(write_any(NAMES[_i], false));
    for_each_file(give_away);
    assert_ok(write_any(NAMES[_i], true));
    for_each_file(assert_given_away);
}

typedef struct access_list {
    uint32_t version;
    struct posix_acl_xattr_entry entries[5];
} access_list;

/* OTHER_USER may read and write, and the file's group has the given rights. */
static access_list list_with(int group)
{
    static const int tags[] = {ACL_USER_OBJ, ACL_USER, ACL_GROUP_OBJ, ACL_MASK, ACL_OTHER};
    const int rights[] = {6, 6, group, 6, 0};
    access_list list = {.version = htole32(POSIX_ACL_XATTR_VERSION)};
    for (int i = 0; i < COUNT(tags); i++)
        list.entries[i] = (struct posix_acl_xattr_entry){htole16(tags[i]), htole16(rights[i]),
                                                         htole32(i == 1 ? OTHER_USER : UINT32_MAX)};
    return list;
}

static bool try_setting_list(const char *path, const char *kind, int group)
{
    access_list list = list_with(group);
    return setxattr(path, kind, &list, sizeof list, 0) == 0;
}

static void set_list(const char *path)
{
    ck_assert(try_setting_list(path, ACCESS, 0));
}

static void assert_list(const char *path)
{
    access_list got, wanted = list_with(0);
    ck_assert_msg(getxattr(path, ACCESS, &got, sizeof got) == sizeof got, "%s has no ACL", path);
    ck_assert_mem_eq(&got, &wanted, sizeof got);
}

static void assert_no_list(const char *path)
{
    ck_assert_msg(getxattr(path, ACCESS, NULL, 0) < 0, "%s has an ACL", path);
}

START_TEST(an_acl_stays_and_none_is_added)
{
    assert_ok(write_any(NAMES[_i], false));
    ck_assert(try_setting_list(test_path(""), "system.posix_acl_default", 6));
    assert_ok(write_any(NAMES[_i], true));
    for_each_file(assert_no_list);
    for_each_file(set_list);
    assert_ok(write_any(NAMES[_i], true));
    for_each_file(assert_list);
}

/* Root may write anything, so it has an ordinary user try. */
static vxg_status write_as_user(const char *name, uid_t user, gid_t group)
{
    ck_assert(chmod(test_path(""), 0777) == 0);
    pid_t child = fork();
    if (child == 0) {
        if (geteuid() == 0 && (setgroups(1, &group) || setgid(user) || setuid(user)))
            _exit(VXG_ERROR_UNSUPPORTED);
        _exit(write_any(name, true));
    }
    int outcome = 0;
    ck_assert(waitpid(child, &outcome, 0) == child && WIFEXITED(outcome));
    return (vxg_status)WEXITSTATUS(outcome);
}

START_TEST(a_colleague_keeps_the_group_and_a_stranger_drops_its_rights)
{
    const char *path = test_path("a.mha");
    assert_ok(write_any("a.mha", false));
    give_away(path);
    assert_ok(write_as_user("a.mha", OTHER_USER, GROUP));
    ck_assert(facts_of(path).st_gid == GROUP && (facts_of(path).st_mode & 0777) == 0660);

    give_away(path);
    assert_ok(write_as_user("a.mha", USER, USER));
    assert_private(path);
}

START_TEST(an_acl_gives_another_group_no_rights)
{
    const char *path = test_path("a.mha");
    assert_ok(write_any("a.mha", false));
    give_away(path);
    ck_assert(try_setting_list(path, ACCESS, 6));
    assert_ok(write_as_user("a.mha", OTHER_USER, OTHER_USER));
    assert_list(path);
}

START_TEST(one_read_only_file_protects_the_whole_image)
{
    static const char *const cases[][2] = {
        {"a.mha", "a.mha"}, {"b.mhd", "b.raw"}, {"c%d.mha", "c1.mha"}, {"d.txt", "d.txt"}};
    umask(0);
    assert_ok(write_any(cases[_i][0], false));
    ck_assert(chmod(test_path(cases[_i][1]), 0444) == 0);
    int files = count_files("");
    hash version = path_version(test_path(cases[_i][1]));
    ck_assert_int_eq(write_as_user(cases[_i][0], USER, GROUP), VXG_ERROR_IO);
    ck_assert(hash_equal(version, path_version(test_path(cases[_i][1]))));
    ck_assert_int_eq(count_files(""), files);
}

/* Tries on a file in the folder where the tests run. */
static void probe(bool *has_acls, bool *can_give_away)
{
    const char *folder = getenv("TMPDIR");
    char *path = path_printf("%s/voxgraft-probe-XXXXXX", folder ? folder : "/tmp");
    int descriptor = path ? mkstemp(path) : -1;
    if (descriptor >= 0) {
        *has_acls = try_setting_list(path, ACCESS, 0);
        *can_give_away = chown(path, USER, GROUP) == 0;
        unlink(path);
        close(descriptor);
    }
    free(path);
}

#define ADD_WHERE(can, test, count, reason)                                                        \
    ((can) ? ADD_LOOP(test, count) : ADD_SKIPPED(test, reason))

TESTS(permissions)
{
    bool has_acls = false, is_root = false;
    probe(&has_acls, &is_root);
    ADD_LOOP(private_files_stay_private, COUNT(NAMES));
    ADD_LOOP(a_shared_temporary_file_is_private_too, 3);
    ADD_WHERE(is_root, owner_and_group_stay, COUNT(NAMES), "needs root");
    ADD_WHERE(has_acls, an_acl_stays_and_none_is_added, COUNT(NAMES), "no ACLs here");
    ADD_WHERE(is_root, a_colleague_keeps_the_group_and_a_stranger_drops_its_rights, 1,
              "needs root");
    ADD_WHERE(is_root && has_acls, an_acl_gives_another_group_no_rights, 1, "needs root and ACLs");
    ADD_WHERE(is_root || geteuid() != 0, one_read_only_file_protects_the_whole_image, 4,
              "there is no other user than root");
}
