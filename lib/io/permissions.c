#include "io/permissions.h"

#include <endian.h>
#include <errno.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>

static const char POSIX_ACL[] = "system.posix_acl_access";

typedef struct access_list {
    struct posix_acl_xattr_header header;
    struct posix_acl_xattr_entry entries[XATTR_SIZE_MAX / sizeof(struct posix_acl_xattr_entry) - 1];
} access_list;

/* Gives the file's own group no more than `rights`. */
static void limit_group(access_list *list, size_t bytes, mode_t rights)
{
    for (size_t i = 0; sizeof list->header + (i + 1) * sizeof *list->entries <= bytes; i++)
        if (le16toh(list->entries[i].e_tag) == ACL_GROUP_OBJ)
            list->entries[i].e_perm &= htole16(rights);
}

/* Setting an ACL sets the mode too. */
static void copy_mode_or_acl(const char *model, int descriptor, mode_t mode, bool has_group)
{
    access_list list;
    ssize_t bytes = getxattr(model, POSIX_ACL, &list, sizeof list);
    bool has_acl = bytes > 0 || (errno != ENODATA && errno != ENOTSUP);
    /* With another group, people change between the classes of group and others. */
    mode_t common = mode & mode >> 3 & S_IRWXO;
    if (bytes > 0 && !has_group)
        limit_group(&list, (size_t)bytes, common);
    if (bytes > 0 && fsetxattr(descriptor, POSIX_ACL, &list, (size_t)bytes, 0) == 0)
        return;
    fremovexattr(descriptor, POSIX_ACL); /* the one that the folder gives to new files */
    if (has_acl)
        mode &= S_IRWXU;
    else if (!has_group)
        mode = (mode & S_IRWXU) | common << 3 | common;
    fchmod(descriptor, mode);
}

static void copy_attribute(const char *model, int descriptor, const char *name)
{
    char value[XATTR_SIZE_MAX];
    ssize_t bytes = getxattr(model, name, value, sizeof value);
    if (bytes > 0)
        fsetxattr(descriptor, name, value, (size_t)bytes, 0);
}

void permissions_copy(const char *model, int descriptor)
{
    struct stat earlier;
    if (stat(model, &earlier) != 0)
        return;
    /* Only root can give a file away. Others can choose among their own groups. */
    bool has_group = fchown(descriptor, earlier.st_uid, earlier.st_gid) == 0 ||
                     fchown(descriptor, (uid_t)-1, earlier.st_gid) == 0;
    copy_mode_or_acl(model, descriptor,
                     earlier.st_mode & (ACCESSPERMS | (S_ISDIR(earlier.st_mode) ? S_ISGID : 0)),
                     has_group);
    if (has_group)
        copy_attribute(model, descriptor, "system.nfs4_acl");
    copy_attribute(model, descriptor, "security.selinux");
}
