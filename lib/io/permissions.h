/* Who may read and write a file that takes the place of another. */
#ifndef IO_PERMISSIONS_H
#define IO_PERMISSIONS_H

/* Gives the open file the owner, group, mode and ACL of the file at `model`. Where the user or the
 * file system cannot keep one of them, it errs on the private side. */
void permissions_copy(const char *model, int descriptor);

#endif
